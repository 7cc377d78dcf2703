"""Which plan each person has."""

from collections.abc import Collection

from infra.app.file import Plan
from infra.store import arrays
from infra.store.postgres import load_queries
from serving.core.app_file import app_file
from serving.core.problems import Problem
from serving.core.services import Services

SQL = load_queries(__file__)


class PlanRequired(Problem):
    """Your plan does not include this."""

    status, code = 403, "plan_required"


async def plans_of(services: Services, people: Collection[int]) -> dict[int, Plan]:
    file = app_file(services)
    if len(file.plans) == 1:
        return dict.fromkeys(people, file.plan(None))
    rows = await services.fetch(SQL["plans"], people=arrays.literal(people))
    return {row.person: file.plan(row.plan) for row in rows}


async def plan_of(services: Services, person: int) -> Plan:
    return (await plans_of(services, [person]))[person]

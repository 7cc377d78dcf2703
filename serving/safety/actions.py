"""What one person can do about another.

Knowing an id is enough, since ids cannot be guessed. Whether its owner is paused, banned, deleted
or blocking the caller changes no reply.
"""

from infra.store.postgres import load_queries
from serving.core.app_file import app_file
from serving.core.paging import NEWEST, page, position
from serving.core.problems import Invalid, NotFound
from serving.core.services import Services
from serving.safety.schemas import Block, Blocks, ReportIn, ReportReceipt

SQL = load_queries(__file__)


async def block(services: Services, actor: int, other: int) -> None:
    if actor == other:
        raise NotFound
    await services.fetch(SQL["block"], actor=actor, other=other)


async def unblock(services: Services, actor: int, other: int) -> None:
    await services.fetch(SQL["unblock"], actor=actor, other=other)


async def list_blocks(services: Services, actor: int, limit: int, cursor: str | None) -> Blocks:
    start = position(cursor, NEWEST)
    rows = await services.fetch(SQL["blocks"], actor=actor, limit=limit + 1, **start)
    rows, next_cursor = page(rows, limit, lambda row: (row.blocked_at, row.user_id))
    return Blocks(blocks=[Block(**row._asdict()) for row in rows], next_cursor=next_cursor)


async def report(services: Services, actor: int, other: int, complaint: ReportIn) -> ReportReceipt:
    if not (file := app_file(services)).accepts_reason(complaint.reason):
        raise Invalid(f"body.reason: must be one of {', '.join(file.report_reasons)}")
    pair = {"actor": actor, "other": other}
    said = {"reason": complaint.reason, "details": complaint.details or ""}
    async with services.transaction() as db:
        await db.execute(SQL["block"], pair)
        filed = await db.execute(SQL["report"], pair | said)
        if (row := await filed.fetchone()) is None:
            raise NotFound
    return ReportReceipt(report_id=row[0])

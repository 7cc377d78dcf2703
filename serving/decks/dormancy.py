"""Marking who has gone dormant, so that a search need not pass over them to find the active.

Nothing is written when someone stays away, so the worker looks. A trigger sees to their return.
"""

import asyncio

from infra.store.postgres import load_queries
from serving.core.services import Services

SQL = load_queries(__file__, "dormancy.sql")
PAGE = 5000  # people
REST_SECONDS = 6 * 3600


async def mark_dormant(services: Services) -> None:
    after = 0
    while after is not None:
        ((after,),) = await services.fetch(SQL["mark"], after=after, limit=PAGE)


async def keep_marking_dormant(services: Services) -> None:
    while True:
        await mark_dormant(services)
        await asyncio.sleep(REST_SECONDS)

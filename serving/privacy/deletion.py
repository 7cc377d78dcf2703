"""Deleting an account: what happens before the reply. `erasure` does the rest."""

from features import geo
from infra.store.postgres import load_queries
from serving.core.services import Services
from serving.core.timeouts import CLOSING_ALL_MATCHES, stretched

SQL = load_queries(__file__)

NOWHERE = geo.snap(-90, 0)  # a real cell, so that no reader of profiles needs a special case


async def delete_account(services: Services, person: int) -> None:
    async with services.transaction() as db:
        with stretched(CLOSING_ALL_MATCHES):
            await db.execute(SQL["hide"], {"person": person})
        await db.execute(SQL["blank"], {"person": person, **NOWHERE._asdict()})

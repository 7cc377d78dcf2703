"""Deleting an account, and the worker's part in erasing it."""

import asyncio

from features import geo
from infra.settings import Settings
from infra.store import erasure, photos
from infra.store.postgres import connect, load_queries
from serving.core.services import Services

SQL = load_queries(__file__)

NOWHERE = geo.snap(-90, 0)  # a real cell, so that no reader of profiles needs a special case
POLL_S = 0.5


async def delete_account(services: Services, person: int) -> None:
    async with services.transaction() as db:
        await db.execute(SQL["hide"], {"person": person})
        await db.execute(SQL["blank"], {"person": person, **NOWHERE._asdict()})


async def keep_erasing(services: Services) -> None:
    while True:
        (work,) = await services.fetch(SQL["anything_to_erase"])
        if work.found:
            await asyncio.to_thread(_erase, services.settings)
        await asyncio.sleep(POLL_S)


def _erase(settings: Settings) -> None:
    """On connections of its own: a long history takes a while, and must not hold up the pool."""
    with connect(settings) as db:
        erasure.sweep_newly_deleted(db, settings)
        photos.delete_loose(db, photos.open_store(settings))

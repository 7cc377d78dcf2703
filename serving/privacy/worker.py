"""The worker's part in erasure and retention. Where there is no lake, it is all of it.

The work runs on connections of its own: it can take a while, and must not hold up the pool.
"""

import asyncio
import time

from infra.settings import Settings
from infra.store import photos
from infra.store.postgres import connect
from serving.core.services import Services
from serving.privacy import erasure, retention

POLL_SECONDS = 0.5
SHORTEST_REST_SECONDS = 5.0
REST_PER_SECOND_OF_WORK = 20  # so its scans come less often as they grow longer


async def keep_sweeping(services: Services) -> None:
    while True:
        (work,) = await services.fetch(erasure.SQL["anything_to_erase"])
        if work.found:
            await asyncio.to_thread(_sweep, services.settings)
        await asyncio.sleep(POLL_SECONDS)


async def keep_maintaining(services: Services) -> None:
    worked = 0.0
    while True:
        await asyncio.sleep(max(SHORTEST_REST_SECONDS, REST_PER_SECOND_OF_WORK * worked))
        began = time.monotonic()
        await asyncio.to_thread(maintain_without_lake, services.settings)
        worked = time.monotonic() - began


def maintain_without_lake(settings: Settings) -> None:
    with connect(settings) as db:
        if erasure.has_lake(db):
            return
        erased = erasure.pending(db, deleted_seconds_ago=erasure.BUILD_SECONDS)
        retention.prune(db, settings)
        retention.drop_old_passes(settings, ingest_cursor=None)
        erasure.clean_redis(settings, erased)
        # If a first ingest began meanwhile, it may have copied rows that `maintain` has to find.
        if erasure.clean_postgres(db, settings, erased) and not erasure.has_lake(db):
            erasure.strike_off(db, erased)


def _sweep(settings: Settings) -> None:
    with connect(settings) as db:
        erasure.sweep_newly_deleted(db, settings)
        photos.delete_loose(db, photos.open_store(settings))

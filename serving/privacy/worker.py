"""The worker's part in erasure and retention. Where there is no lake, it is all of it.

The work runs on connections of its own: it can take a while, and must not hold up the pool.
"""

import asyncio
import logging
import time

from prometheus_client import Gauge

from infra.settings import Settings
from infra.store import photos
from infra.store.postgres import connect
from infra.store.redis import REDIS_FAILURES
from serving.core.services import Services
from serving.privacy import erasure, retention

log = logging.getLogger(__name__)

POLL_SECONDS = 0.5
SHORTEST_REST_SECONDS = 5.0
REST_PER_SECOND_OF_WORK = 20  # so its scans come less often as they grow longer

ERASURE_AGE = Gauge(
    "matchdeck_erasure_age_seconds",
    "Time since the oldest deletion whose erasure is not complete",
    multiprocess_mode="mostrecent",
)


async def measure(services: Services) -> None:
    (wait,) = await services.fetch(erasure.SQL["longest_wait"])
    ERASURE_AGE.set(wait.seconds)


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
        (lake,) = await services.fetch(erasure.SQL["lake"])
        if not lake.began:
            await asyncio.to_thread(maintain_without_lake, services.settings)
        worked = time.monotonic() - began


def maintain_without_lake(settings: Settings) -> None:
    with connect(settings) as db:
        erased = erasure.pending(db, deleted_seconds_ago=erasure.BUILD_SECONDS)
        if erasure.has_lake(db):
            return
        retention.prune(db, settings)
        retention.drop_old_passes(settings, ingest_cursor=None)
        try:
            erasure.clean_redis(settings, erased)
        except REDIS_FAILURES as error:
            log.warning("Erasures wait for Redis (%s)", type(error).__name__)
            return
        # If a first ingest began meanwhile, it may have copied rows that `maintain` has to find.
        if erasure.clean_postgres(db, settings, erased) and not erasure.has_lake(db):
            erasure.strike_off(db, erased)


def _sweep(settings: Settings) -> None:
    with connect(settings) as db:
        erasure.sweep_newly_deleted(db, settings)
        photos.delete_loose(db, photos.open_store(settings))

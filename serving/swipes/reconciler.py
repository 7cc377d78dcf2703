"""The reconciler: it follows the swipe store, and makes any match that a request did not.

That is a match skipped by a crash or an outage of Redis, or one that waited behind a block or a
ban. Live likes and imported ones have a cursor each, so that a bulk import delays no live match.
"""

import asyncio
from collections.abc import Sequence
from contextlib import aclosing
from typing import NamedTuple

from prometheus_client import Counter, Gauge

from infra.store.matching import make_missing_matches
from infra.store.postgres import AsyncConnection, fetch, load_queries
from infra.store.swipes.interface import Pair
from serving.core.pool import serving_options
from serving.core.services import Services

SQL = load_queries(__file__)

MATCHED = Counter("matchdeck_reconciled_matches", "Matches that the reconciler found unmade")
LAG = Gauge(
    "matchdeck_reconciler_lag_seconds",
    "Time since the reconciler last caught up with live swipes",
    multiprocess_mode="mostrecent",
)
OUTBOX_AGE = Gauge(
    "matchdeck_outbox_age_seconds",
    "Age of the oldest event that is not yet delivered",
    multiprocess_mode="mostrecent",
)


class Reconciler(NamedTuple):
    cursor: str
    imported: bool
    pause_seconds: float

    async def run(self, services: Services) -> None:
        # Its own connection: it holds this one while it takes another from the pool.
        settings = services.settings
        db = await AsyncConnection.connect(settings.postgres_url, **serving_options(settings))
        async with db:
            while True:
                await self.catch_up(services, db)
                await asyncio.sleep(self.pause_seconds)

    async def catch_up(self, services: Services, db: AsyncConnection) -> None:
        """Stream one window, of any size. The cursor moves only after its matches are made."""
        swipes = services.swipes.on(db)
        window = await swipes.open_window(self.cursor)
        async with db.transaction():
            ((is_our_turn, _),) = await fetch(db, SQL["take_turn"], self.cursor)
            if is_our_turn:
                async with aclosing(swipes.mutual_likes(window, imported=self.imported)) as pages:
                    async for pairs in pages:
                        await _match(services, pairs)
                await swipes.advance(window)


LIVE = Reconciler("reconciler", imported=False, pause_seconds=0.25)
IMPORTED = Reconciler("reconciler of imports", imported=True, pause_seconds=2)


async def recheck(services: Services) -> None:
    """Look again at likes that waited behind a block or a ban. A row goes only once it is done."""
    while lifted := await services.fetch(SQL["rechecks"]):
        pairs = [(row.person, row.other) for row in lifted if row.other]
        if people := [row.person for row in lifted if not row.other]:
            pairs += await services.swipes.mutual_likes_of(people)
        await _match(services, pairs)
        await services.fetch(SQL["finish_rechecks"], ids=[row.id for row in lifted])


async def keep_rechecking(services: Services) -> None:
    while True:
        await recheck(services)
        await asyncio.sleep(LIVE.pause_seconds)


async def keep_store_tidy(services: Services) -> None:
    while True:
        await services.swipes.tidy()
        await asyncio.sleep(1)


async def _match(services: Services, pairs: Sequence[Pair]) -> None:
    async with services.pool.connection() as db:
        MATCHED.inc(await make_missing_matches(db, services.swipes, pairs))


async def measure_backlog(services: Services) -> None:
    """Read from Postgres by whoever is scraped, so that a dead worker shows as a rising lag."""
    (row,) = await services.fetch(SQL["backlog"], cursor=LIVE.cursor)
    LAG.set(row.lag)
    OUTBOX_AGE.set(row.outbox_age)

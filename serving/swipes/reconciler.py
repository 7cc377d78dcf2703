"""The reconciler: it follows the swipe table, and makes any match that a request did not.

That is a match skipped by a crash or an outage of Redis, or one that waited behind a block or a
ban. Live likes and imported ones have a cursor each, so that a bulk import delays no live match.
"""

import asyncio
from typing import NamedTuple

from prometheus_client import Counter, Gauge

from infra.store.cursor import advance_async, open_window_async
from infra.store.postgres import AsyncConnection, load_queries
from serving.core.pool import serving_options
from serving.core.services import Services
from serving.swipes.store import make_matches

SQL = load_queries(__file__)

PAIRS_PER_TRANSACTION = 200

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
        window = await open_window_async(db, self.cursor)
        async with db.transaction():
            ((is_ours, *_),) = await (await db.execute(SQL["take_turn"], [self.cursor])).fetchall()
            if not is_ours:
                return
            async with db.cursor("unmatched_likes") as likes:
                query = SQL["unmatched_likes"].format(changed=window.rows_of("swipes"))
                await likes.execute(query, [self.imported])
                while pairs := await likes.fetchmany(PAIRS_PER_TRANSACTION):
                    MATCHED.inc(len(await make_matches(services, pairs)) // 2)
            await advance_async(db, window)


LIVE = Reconciler("reconciler", imported=False, pause_seconds=0.25)
IMPORTED = Reconciler("reconciler of imports", imported=True, pause_seconds=2)


async def measure_backlog(services: Services) -> None:
    """Read from Postgres by whoever is scraped, so that a dead worker shows as a rising lag."""
    (row,) = await services.fetch(SQL["backlog"], cursor=LIVE.cursor)
    LAG.set(row.lag)
    OUTBOX_AGE.set(row.outbox_age)

"""Counting who is active and how much they swipe, with no write for each request.

Each API process keeps a tally in memory, and adds it to the totals once a second and as it stops.
"""

import asyncio
import time
from collections import defaultdict

import psycopg

from features.vocabulary import DAY, Decision
from infra.store import arrays
from infra.store.swipes.rule import Standing
from serving.core.services import Services
from serving.stats.totals import SQL

FLUSH_SECONDS = 1


class Tally:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._counts = self._empty()

    def was_active(self, person: int) -> None:
        self._add(person, int(time.time() // DAY), 0, 0)

    def decided(self, person: int, before: Standing | None, after: Standing | None) -> None:
        """Count a change of decision. An undo takes its swipe off the day that it was made."""
        for standing, sign in ((before, -1), (after, 1)):
            if standing:
                day = int(standing.swiped_at.timestamp() // DAY)
                is_swipe = standing.decision != Decision.UNDONE
                self._add(person, day, sign * is_swipe, sign * standing.is_like)

    async def flush(self) -> None:
        """If Postgres does not take the counts, they wait for the next time."""
        counts, self._counts = self._counts, self._empty()
        if not counts:
            return
        people, days = zip(*counts, strict=True)
        swipes, likes = zip(*counts.values(), strict=True)
        try:
            await self._services.fetch(
                SQL["count_activity"],
                people=arrays.literal(people),
                days=arrays.literal(days),
                swipes=arrays.literal(swipes),
                likes=arrays.literal(likes),
            )
        except psycopg.OperationalError:
            for key, amounts in counts.items():
                self._add(*key, *amounts)

    def _add(self, person: int, day: int, swipes: int, likes: int) -> None:
        counts = self._counts[person, day]
        counts[0] += swipes
        counts[1] += likes

    @staticmethod
    def _empty() -> defaultdict[tuple[int, int], list[int]]:
        return defaultdict(lambda: [0, 0])


async def keep_counting(services: Services) -> None:
    tally = services.shared(Tally)
    try:
        while True:
            await asyncio.sleep(FLUSH_SECONDS)
            await asyncio.shield(tally.flush())
    finally:
        await asyncio.shield(tally.flush())

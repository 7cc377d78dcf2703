"""Counting who is active and how much they swipe, with no write for each request.

Each API process keeps a tally in memory, and adds it to the totals once a second and as it stops.
"""

import asyncio
import time
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache

import psycopg

from features.vocabulary import DAY
from infra.store import arrays
from infra.store.swipes.interface import Added
from infra.store.swipes.rule import LIKE, UNDONE, Action, Standing
from serving.core.services import Services
from serving.stats.totals import SQL

FLUSH_SECONDS = 1


class Tally:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._counts = self._empty()

    def was_active(self, person: int) -> None:
        self._add(person, int(time.time() // DAY), 0, 0)

    def decided(self, actions: Sequence[Action], results: Sequence[Added]) -> None:
        """Count changes of decision. An undo takes its swipe off the day that it was made."""
        for action, added in zip(actions, results, strict=True):
            if added.after and added.is_change:
                self._count(action.swiper, added.after, 1)
                if added.before:
                    self._count(action.swiper, added.before, -1)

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

    def _count(self, person: int, standing: Standing, sign: int) -> None:
        counts = self._counts[person, _day_of(standing.swiped_at)]
        counts[0] += sign * (standing.decision != UNDONE)
        counts[1] += sign * (standing.decision >= LIKE)

    def _add(self, person: int, day: int, swipes: int, likes: int) -> None:
        counts = self._counts[person, day]
        counts[0] += swipes
        counts[1] += likes

    @staticmethod
    def _empty() -> defaultdict[tuple[int, int], list[int]]:
        return defaultdict(lambda: [0, 0])


@lru_cache(maxsize=16)  # a whole group of swipes has one time
def _day_of(moment: datetime) -> int:
    return int(moment.timestamp() // DAY)


async def keep_counting(services: Services) -> None:
    tally = services.shared(Tally)
    try:
        while True:
            await asyncio.sleep(FLUSH_SECONDS)
            await asyncio.shield(tally.flush())
    finally:
        await asyncio.shield(tally.flush())

"""Committing a group of swipes. A request is answered only after its group has committed."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import chain

import psycopg
from prometheus_client import Histogram

from infra.store.matching import make_matches
from serving.core.grouping import Grouped, Limits
from serving.core.problems import RateLimited
from serving.core.services import Services
from serving.swipes import recording
from serving.swipes.scripts import Scripts
from serving.swipes.swipe import Swipe

MAX_GROUP = 1000  # swipes; it bounds how long one script holds Redis
MAX_SWIPERS = 200  # in one transaction: each takes a place in Postgres's table of locks
MAX_IN_FLIGHT = 2  # groups: one can be in Postgres while the other is in Redis or in Python
DEADLINE_SECONDS = 3  # for a Postgres that neither answers nor hangs up

GROUP_SIZE = Histogram(
    "matchdeck_swipe_group_size",
    "Swipes committed by one transaction",
    buckets=(1, 2, 5, 10, 20, 50, 100, 200, 500, 1000),
)


class Groups:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._scripts = services.shared(Scripts)
        waiting = services.settings.swipe_queue_size
        limits = Limits(
            MAX_GROUP, waiting, DEADLINE_SECONDS, gives_up=True, in_flight=MAX_IN_FLIGHT
        )
        self._grouped = Grouped(self._commit, limits)

    async def submit(self, swipes: Sequence[Swipe]) -> None:
        """Commit one person's swipes. Each then holds its outcome."""
        if wait := await self._grouped(swipes, len(swipes)):
            raise RateLimited(retry_after=wait)

    async def _commit(self, requests: list[Sequence[Swipe]]) -> list[int]:
        """For each request 0, or the seconds that its sender has to wait."""
        waits = await self._scripts.admit(requests)
        admitted = [request for request, wait in zip(requests, waits, strict=True) if not wait]
        for start in range(0, len(admitted), MAX_SWIPERS):
            swipes = list(chain.from_iterable(admitted[start : start + MAX_SWIPERS]))
            await recording.record(self._services, swipes)
            GROUP_SIZE.observe(len(swipes))
            await self._settle([swipe for swipe in swipes if swipe.is_like])
        return waits

    async def _settle(self, likes: list[Swipe]) -> None:
        """Redis proposes, Postgres decides. What fails here is left to the reconciler."""
        await self._scripts.pair(likes)
        if mutual := [like for like in likes if like.liked_back]:
            with suppress(psycopg.OperationalError):
                pairs = [(like.swiper, like.target) for like in mutual]
                async with self._services.pool.connection() as db:
                    matches = await make_matches(db, self._services.swipes, pairs)
                for like in mutual:
                    like.match_id = matches.get((like.swiper, like.target))

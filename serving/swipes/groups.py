"""Committing a group of swipes. A request is answered only after its group has committed."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain

import psycopg
from prometheus_client import Histogram

from infra.store.matching import PAIRS_PER_TRANSACTION, make_matches
from serving.core.grouping import Grouped, Limits
from serving.core.problems import RateLimited, Unavailable
from serving.core.services import Services
from serving.swipes import recording
from serving.swipes.scripts import Scripts
from serving.swipes.swipe import LIKE, Swipe

MAX_GROUP = 1000  # swipes; it bounds how long one script holds Redis
MAX_SWIPERS = 200  # in one transaction: each takes a place in Postgres's table of locks
MAX_IN_FLIGHT = 3  # groups: Postgres works on one while others wait for its disk, or for Python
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
        # Matches have groups of their own, so that only the few who made one wait for it.
        limits = replace(limits, group=PAIRS_PER_TRANSACTION, in_flight=2)
        self._matching = Grouped(self._match, limits)

    async def submit(self, swipes: Sequence[Swipe]) -> None:
        """Commit one person's swipes. Each then holds its outcome."""
        if wait := await self._grouped(swipes, len(swipes)):
            raise RateLimited(retry_after=wait)
        if mutual := [swipe for swipe in swipes if swipe.liked_back and swipe.standing >= LIKE]:
            with suppress(psycopg.OperationalError, Unavailable):  # it is left to the reconciler
                await self._matching(mutual, len(mutual))

    async def _commit(self, requests: list[Sequence[Swipe]]) -> list[int]:
        """For each request 0, or the seconds that its sender has to wait."""
        waits = await self._scripts.admit(requests)
        admitted = [request for request, wait in zip(requests, waits, strict=True) if not wait]
        for start in range(0, len(admitted), MAX_SWIPERS):
            swipes = list(chain.from_iterable(admitted[start : start + MAX_SWIPERS]))
            await recording.record(self._services, swipes)
            GROUP_SIZE.observe(len(swipes))
            await self._scripts.pair([swipe for swipe in swipes if swipe.standing >= LIKE])
        return waits

    async def _match(self, requests: list[list[Swipe]]) -> list[None]:
        """Redis proposes, Postgres decides."""
        likes = list(chain.from_iterable(requests))
        pairs = [(like.swiper, like.target) for like in likes]
        async with self._services.pool.connection() as db:
            matches = await make_matches(db, self._services.swipes, pairs)
        for like, pair in zip(likes, pairs, strict=True):
            like.match_id = matches.get(pair)
        return [None] * len(requests)

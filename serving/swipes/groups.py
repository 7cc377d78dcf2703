"""Group commit: the swipes that arrive during one commit share the next.

There is no timer, so a lone swipe waits for nobody, and groups grow with the load. A request
is answered only after its group has committed.
"""

import asyncio
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import psycopg
from prometheus_client import Histogram

from serving.core.problems import RateLimited, Unavailable
from serving.core.services import Services
from serving.swipes import store
from serving.swipes.scripts import Scripts
from serving.swipes.swipe import Swipe

MAX_GROUP = 1000  # swipes; it bounds how long one script holds Redis
MAX_IN_FLIGHT = 2  # groups: one can be in Postgres while the other is in Redis or in Python
DEADLINE_SECONDS = 3  # for a Postgres that neither answers nor hangs up

GROUP_SIZE = Histogram(
    "matchdeck_swipe_group_size",
    "Swipes committed by one statement",
    buckets=(1, 2, 5, 10, 20, 50, 100, 200, 500, 1000),
)


class Request(NamedTuple):
    swipes: Sequence[Swipe]
    done: asyncio.Future[None]

    def finish(self, error: Exception | None = None) -> None:
        if not self.done.done():
            self.done.set_exception(error) if error else self.done.set_result(None)


class Groups:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._scripts = services.shared(Scripts)
        self._queue = deque[Request]()
        self._queued_swipes = 0
        self._arrival = asyncio.Event()
        self._commits = set[asyncio.Task[None]]()

    def submit(self, swipes: Sequence[Swipe]) -> asyncio.Future[None]:
        """Queue one person's swipes. When the future is done, each holds its outcome."""
        if self._queued_swipes + len(swipes) > self._services.settings.swipe_queue_size:
            raise Unavailable
        request = Request(swipes, asyncio.Future())
        self._queue.append(request)
        self._queued_swipes += len(swipes)
        self._arrival.set()
        return request.done

    async def run(self) -> None:
        await asyncio.gather(self._scripts.watch(), *(self._lane() for _ in range(MAX_IN_FLIGHT)))

    async def _lane(self) -> None:
        while True:
            while not self._queue:
                self._arrival.clear()
                await self._arrival.wait()
            group = self._take(MAX_GROUP)
            commit = asyncio.create_task(self._commit(group))
            self._commits.add(commit)
            commit.add_done_callback(self._commits.discard)
            # It is left to run, not cancelled: cancelling a query needs an answer from Postgres.
            _, overdue = await asyncio.wait([commit], timeout=DEADLINE_SECONDS)
            if overdue:
                for request in group + self._take(self._queued_swipes):
                    request.finish(Unavailable())

    def _take(self, swipes: int) -> list[Request]:
        group, size = [], 0
        while self._queue and size < swipes:
            group.append(self._queue.popleft())
            size += len(group[-1].swipes)
        self._queued_swipes -= size
        return group

    async def _commit(self, group: list[Request]) -> None:
        try:
            if swipes := await self._admit(group):
                await store.record(self._services, swipes)
                GROUP_SIZE.observe(len(swipes))
                await self._settle([swipe for swipe in swipes if swipe.is_like])
        except Exception as error:
            is_outage = isinstance(error, psycopg.OperationalError)
            for request in group:
                request.finish(Unavailable() if is_outage else error)
        else:
            for request in group:
                request.finish()

    async def _admit(self, group: list[Request]) -> list[Swipe]:
        admitted: list[Swipe] = []
        waits = await self._scripts.admit([request.swipes for request in group])
        for request, wait in zip(group, waits, strict=True):
            if wait:
                request.finish(RateLimited(retry_after=wait))
            else:
                admitted += request.swipes
        return admitted

    async def _settle(self, likes: list[Swipe]) -> None:
        """Redis proposes, Postgres decides. What fails here is left to the reconciler."""
        await self._scripts.pair(likes)
        if mutual := [like for like in likes if like.liked_back]:
            with suppress(psycopg.OperationalError):
                pairs = [(like.swiper, like.target) for like in mutual]
                matches = await store.make_matches(self._services, pairs)
                for like in mutual:
                    like.match_id = matches.get((like.swiper, like.target))


async def commit_groups(services: Services) -> None:
    await services.shared(Groups).run()

"""The swipe path's two trips to Redis, each for a whole group, and each one optional."""

import asyncio
import logging
from collections.abc import Sequence
from contextlib import suppress
from time import monotonic
from typing import Any

import msgspec
from prometheus_client import Counter
from redis import ResponseError

from infra.store import keys
from infra.store.redis import REDIS_FAILURES, load_script
from infra.store.served import Served
from serving.core.limits import SPEND, RateLimit
from serving.core.services import Services
from serving.swipes.swipe import Swipe

log = logging.getLogger(__name__)

ADMIT = "\n".join([SPEND, load_script(__file__, "admit.lua")])
PAIR = load_script(__file__, "pair.lua")
PAIR_SECONDS = 60  # a pair key has only to outlast the commits that were in flight beside it
SLOW_SECONDS = 0.05
SLOW_TRIPS = 5  # this many slow trips in a row count as an outage

SKIPPED = Counter("matchdeck_swipe_redis_skips", "Trips to Redis that swipes had to do without")


class Scripts:
    """After a failure, swipes leave Redis alone until a probe finds it quick again."""

    def __init__(self, services: Services) -> None:
        self._redis = services.redis
        self._settings = services.settings
        self.limit = RateLimit("swipe", services.settings.swipes_per_minute)  # undos spend it too
        self._slow_trips = 0
        self._suspects: Sequence[Sequence[str]] = ()  # the keys of the trip that failed

    async def admit(self, requests: Sequence[Sequence[Swipe]]) -> list[int]:
        """Set each swipe's origin. Returns each request's seconds to wait; 0 admits it."""
        people = [swipes[0].swiper for swipes in requests]
        replies = await self._run(
            ADMIT,
            [(keys.rate(person, self.limit.action), keys.served(person)) for person in people],
            [[str(swipe.target) for swipe in swipes] for swipes in requests],
            self.limit.allowance,
            self.limit.seconds,
        )
        waits = [0] * len(requests)
        for i, reply in enumerate(replies):
            if isinstance(reply, int):
                waits[i] = reply
                continue
            for swipe, origin in zip(requests[i], reply, strict=True):
                if origin:
                    swipe.origin = Served.decode(origin)
        return waits

    async def pair(self, likes: Sequence[Swipe]) -> None:
        """Mark the likes, all committed, that have met a like the other way."""
        replies = await self._run(
            PAIR,
            [(keys.pair(like.swiper, like.target),) for like in likes],
            ["low" if like.swiper < like.target else "high" for like in likes],
            PAIR_SECONDS,
        )
        for like, met in zip(likes, replies, strict=False):
            if met:
                like.liked_back = True

    async def watch(self) -> None:
        """Probe the nodes that failed, for as long as they do."""
        while True:
            await asyncio.sleep(0.25)
            if self._suspects:
                probe, started = self._redis.pipeline(transaction=False), monotonic()
                for key, *_ in self._suspects:
                    probe.exists(key)
                with suppress(*REDIS_FAILURES):
                    await probe.execute()
                    if monotonic() - started < SLOW_SECONDS:
                        self._suspects, self._slow_trips = (), 0
                        log.info("swipes are using Redis again")

    async def _run(
        self, script: str, item_keys: Sequence[Sequence[str]], items: Sequence[Any], *shared: int
    ) -> list[Any]:
        """A reply for each item, or no replies at all if Redis cannot be had."""
        if not items:
            return []
        replies, started = [], monotonic()
        if not self._suspects:
            try:
                replies = await self._send(script, item_keys, items, *shared)
                is_slow = monotonic() - started > SLOW_SECONDS
                self._slow_trips = self._slow_trips + 1 if is_slow else 0
            except ResponseError:  # such as "out of memory": refused at once, so cheap to ask again
                pass
            except REDIS_FAILURES:
                self._slow_trips = SLOW_TRIPS
            if self._slow_trips >= SLOW_TRIPS:
                self._suspects = item_keys
                log.warning("Redis is down or slow; swipes go on without it")
        if not replies:
            SKIPPED.inc()
        return replies

    async def _send(
        self, script: str, item_keys: Sequence[Sequence[str]], items: Sequence[Any], *shared: int
    ) -> list[Any]:
        def call(names: Sequence[str], items: Sequence[Any]) -> tuple[Any, ...]:
            return "EVAL", script, len(names), *names, msgspec.json.encode(items), *shared

        if not self._settings.redis_cluster:
            names = [name for names in item_keys for name in names]
            return await self._redis.execute_command(*call(names, items))
        pipeline = self._redis.pipeline()  # a script may touch one slot only
        for names_of_item, item in zip(item_keys, items, strict=True):
            pipeline.execute_command(*call(names_of_item, [item]))
        return [reply for (reply,) in await pipeline.execute()]


async def watch_redis(services: Services) -> None:
    await services.shared(Scripts).watch()

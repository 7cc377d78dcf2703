"""The swipe path's two trips to Redis, each for a whole group, and each one optional."""

from collections.abc import Sequence
from typing import Any

from prometheus_client import Counter

from infra.app.file import Plan
from infra.store import keys
from infra.store.redis import load_script
from infra.store.served import Served
from serving.core.app_file import app_file
from serving.core.limits import SPEND, RateLimit
from serving.core.services import Services
from serving.plans.subscriptions import plans_of
from serving.swipes.swipe import Swipe

ADMIT = "\n".join([SPEND, load_script(__file__, "admit.lua")])
PAIR = load_script(__file__, "pair.lua")
PAIR_SECONDS = 60  # a pair key has only to outlast the commits that were in flight beside it

SKIPPED = Counter("matchdeck_swipe_redis_skips", "Trips to Redis that swipes had to do without")


def rate_limit(services: Services, plan: Plan) -> RateLimit:
    """Swipes and undos spend it alike."""
    return RateLimit("swipe", services.settings.swipes_per_minute or plan.swipes_per_minute)


class Scripts:
    def __init__(self, services: Services) -> None:
        self._services = services

    async def admit(self, requests: Sequence[Sequence[Swipe]]) -> list[int]:
        """Set each swipe's origin. Returns each request's seconds to wait; 0 admits it."""
        people = [swipes[0].swiper for swipes in requests]
        limits = await self._limits(people)
        replies = await self._run(
            ADMIT,
            [(keys.rate(person, limits[person].action), keys.served(person)) for person in people],
            [
                (limits[person].allowance, limits[person].seconds, [str(s.target) for s in swipes])
                for person, swipes in zip(people, requests, strict=True)
            ],
        )
        waits = [0] * len(requests)
        for i, (person, reply) in enumerate(zip(people, replies, strict=True)):
            origins, wait = (reply, 0) if isinstance(reply, list) else ([], reply)
            waits[i] = limits[person].wait(self._services, person, wait, len(requests[i]))
            for swipe, origin in zip(requests[i], origins, strict=False):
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
        for like, met in zip(likes, replies, strict=True):
            if met:
                like.liked_back = True

    async def _limits(self, people: list[int]) -> dict[int, RateLimit]:
        """Postgres is asked for their plans only if those differ in this."""
        services = self._services
        limits = {rate_limit(services, plan) for plan in app_file(services).plans.values()}
        if len(limits) == 1:
            return dict.fromkeys(people, *limits)
        plans = await plans_of(services, people)
        return {person: rate_limit(services, plan) for person, plan in plans.items()}

    async def _run(
        self, script: str, item_keys: Sequence[Sequence[str]], items: Sequence[Any], *shared: int
    ) -> list[Any]:
        redis = self._services.redis
        replies = await redis.run_for_each(script, item_keys, items, *shared, hurried=True)
        if None in replies:
            SKIPPED.inc()
        return replies

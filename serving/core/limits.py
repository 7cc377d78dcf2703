"""Rate limits per person. Redis keeps the counts; while it cannot, each process keeps its own."""

from collections.abc import Hashable
from dataclasses import dataclass
from math import ceil
from time import monotonic

from infra.store import keys
from infra.store.redis import load_script
from serving.core.problems import RateLimited
from serving.core.redis import Command
from serving.core.services import Services

SPEND = load_script(__file__, "spend.lua")
SCRIPT = f"{SPEND}\nreturn spend(KEYS[1], unpack(ARGV))"
SPEND_EACH = "\n".join([SPEND, load_script(__file__, "spend_each.lua")])
FIRST_SWEEP = 10_000  # counts


class LocalCounts:
    """The rule of `spend.lua`, in this process's memory."""

    def __init__(self, _: Services) -> None:
        self._windows: dict[Hashable, tuple[float, int]] = {}  # when each ends, and what is spent
        self._sweep_at = FIRST_SWEEP

    def spend(self, key: Hashable, cost: int, allowance: int, seconds: int) -> int:
        """0 if spent, or else the seconds until the next window. A refusal costs nothing."""
        now = monotonic()
        ends, spent = self._windows.get(key, (now, 0))
        if ends <= now:
            ends, spent = now + seconds, 0
        if spent + cost > allowance:
            return ceil(ends - now)
        self._windows[key] = ends, spent + cost
        if len(self._windows) > self._sweep_at:
            self._windows = {key: each for key, each in self._windows.items() if each[0] > now}
            self._sweep_at = max(FIRST_SWEEP, 2 * len(self._windows))
        return 0


@dataclass(frozen=True)
class RateLimit:
    action: str
    allowance: int
    seconds: int = 60

    async def spend(self, services: Services, person: int, cost: int = 1) -> None:
        (reply,) = await services.redis.run(self.command(person, cost))
        if wait := self.wait(services, person, reply, cost):
            raise RateLimited(retry_after=wait)

    async def spend_each(self, services: Services, people: list[int]) -> list[int]:
        """One call for a group of requests. For each 0, or the seconds to wait."""
        names = [[keys.rate(person, self.action)] for person in people]
        replies = await services.redis.run_for_each(
            SPEND_EACH, names, [1] * len(people), self.allowance, self.seconds, hurried=True
        )
        return [self.wait(services, *each) for each in zip(people, replies, strict=True)]

    def command(self, person: int, cost: int = 1) -> Command:
        """To share a round trip. Give its reply to `wait`."""
        key = keys.rate(person, self.action)
        return "EVAL", SCRIPT, 1, key, cost, self.allowance, self.seconds

    def wait(self, services: Services, person: int, reply: int | None, cost: int = 1) -> int:
        """0, or the seconds to wait: as Redis replied, or with no reply as this process counts.

        It counts all along, so that losing Redis gives nobody a new allowance.
        """
        if reply:
            return reply
        counts = services.shared(LocalCounts)
        wait = counts.spend((person, self.action), cost, self.allowance, self.seconds)
        return wait if reply is None else 0

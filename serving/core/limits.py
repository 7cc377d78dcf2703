"""Rate limits per person, in Redis. While Redis is down, nothing is limited."""

from contextlib import suppress
from dataclasses import dataclass

from infra.store import keys
from infra.store.redis import REDIS_FAILURES, load_script
from serving.core.problems import RateLimited
from serving.core.services import Services

SPEND = load_script(__file__, "spend.lua")
SCRIPT = f"{SPEND}\nreturn spend(KEYS[1], unpack(ARGV))"


@dataclass(frozen=True)
class RateLimit:
    action: str
    allowance: int
    seconds: int = 60

    def command(self, person: int, cost: int = 1) -> tuple[str | int, ...]:
        """For a pipeline. It replies 0, or the seconds to wait."""
        key = keys.rate(person, self.action)
        return "EVAL", SCRIPT, 1, key, cost, self.allowance, self.seconds

    async def spend(self, services: Services, person: int, cost: int = 1) -> None:
        with suppress(*REDIS_FAILURES):
            if wait := await services.redis.execute_command(*self.command(person, cost)):
                raise RateLimited(retry_after=wait)

"""Redis as requests use it: nothing here raises, and nobody waits twice for a Redis that is down.

This is the one circuit breaker. After a failed trip, commands are skipped until a probe finds
Redis answering. After several slow trips, only callers in a hurry skip it.
"""

import asyncio
import logging
from collections.abc import Sequence
from contextvars import Context
from time import monotonic
from typing import Any, Literal

import msgspec
from prometheus_client import Counter
from redis.exceptions import ClusterError, ResponseError

from infra.settings import Settings
from infra.store.redis import REDIS_FAILURES, connect_async_redis
from serving.core.seldom import Seldom

log = logging.getLogger(__name__)

Command = tuple[Any, ...]
"""Its name, then its arguments. It must name a key."""

SLOW_SECONDS = 0.05
SLOW_TRIPS = 5  # in a row
PROBE_SECONDS = 0.25

REFUSALS = Counter("matchdeck_redis_refusals", "Commands that Redis answered with an error")


class OptionalRedis:
    def __init__(self, settings: Settings) -> None:
        self.client = connect_async_redis(settings)
        self._is_cluster = settings.redis_cluster
        self._state: Literal["up", "slow", "down"] = "up"
        self._slow_trips = 0
        self._suspects: list[str] = []  # the keys of the last bad trip, which lead to its nodes
        self._probing: asyncio.Task[None] | None = None
        self._seldom = Seldom(log)

    async def run(self, *commands: Command, hurried: bool = False) -> list[Any]:
        """One round trip. A command that was skipped, failed or was refused replies None."""
        if self._state == "down" or (hurried and self._state == "slow"):
            return [None] * len(commands)
        started = monotonic()
        replies = await self._send(commands)
        self._slow_trips = self._slow_trips + 1 if monotonic() - started > SLOW_SECONDS else 0
        if self._slow_trips >= SLOW_TRIPS and self._state == "up":
            self._open("slow", commands)
        errors = [reply for reply in replies if isinstance(reply, Exception)]
        if outage := next(filter(_is_outage, errors), None):
            self._open("down", commands, repr(outage))
        elif errors:  # such as "out of memory": refused at once, so it is cheap to ask again
            REFUSALS.inc(len(errors))
            self._seldom.warning("Redis refused a command: %s", str(errors[0]))
        return [None if isinstance(reply, Exception) else reply for reply in replies]

    async def run_for_each(
        self,
        script: str,
        keys: Sequence[Sequence[str]],
        items: Sequence[Any],
        *shared: int | str,
        hurried: bool = False,
    ) -> list[Any]:
        """Run a script on many items, each with keys of one slot. Returns their replies, or Nones.

        The script gets all keys in KEYS, the items as JSON in ARGV[1], and then `shared`.
        """

        def call(names: Sequence[str], items: Sequence[Any]) -> Command:
            return "EVAL", script, len(names), *names, msgspec.json.encode(items), *shared

        if not items:
            return []
        if self._is_cluster:  # where a script may touch one slot only
            calls = (call(names, [item]) for names, item in zip(keys, items, strict=True))
            return [each[0] if each else None for each in await self.run(*calls, hurried=hurried)]
        all_keys = [name for names in keys for name in names]
        (replies,) = await self.run(call(all_keys, items), hurried=hurried)
        return replies or [None] * len(items)

    async def aclose(self) -> None:
        # Again and again: in Python 3.11, `wait_for` can swallow a cancellation.
        while self._probing and self._probing.cancel():
            await asyncio.wait([self._probing], timeout=0.1)
        await self.client.aclose()

    async def _send(self, commands: Sequence[Command]) -> list[Any]:
        """Each command's reply, or its error."""
        try:
            if len(commands) == 1 and not self._is_cluster:
                return [await self.client.execute_command(*commands[0])]
            pipeline: Any = self.client.pipeline(transaction=False)
            for command in commands:
                pipeline.execute_command(*command)
            return await pipeline.execute(raise_on_error=False)
        except REDIS_FAILURES as error:
            return [error] * len(commands)

    def _open(
        self, state: Literal["slow", "down"], commands: Sequence[Command], cause: str = "load"
    ) -> None:
        if state != self._state:
            log.warning("Redis is %s (%s); requests go on without it", state, cause)
        self._state = state
        self._suspects = [command[3 if command[0] == "EVAL" else 1] for command in commands]
        if not self._probing or self._probing.done():
            self._probing = asyncio.create_task(self._probe(), context=Context())

    async def _probe(self) -> None:
        while self._state != "up":
            await asyncio.sleep(PROBE_SECONDS)
            started = monotonic()
            replies = await self._send([("EXISTS", key) for key in self._suspects])
            if not any(map(_is_outage, replies)):
                self._state = "up" if monotonic() - started < SLOW_SECONDS else "slow"
        self._slow_trips = 0
        log.info("Redis is in use again")


def _is_outage(reply: object) -> bool:
    is_refusal = isinstance(reply, ResponseError) and not isinstance(reply, ClusterError)
    return isinstance(reply, Exception) and not is_refusal

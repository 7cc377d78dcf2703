"""Letting each caller have only so much of something at once. The rest of their requests queue."""

import asyncio
from collections import deque
from collections.abc import Hashable

from serving.core.problems import RateLimited


class Turns:
    def __init__(self, at_once: int, seconds: float) -> None:
        """A request that has waited `seconds` behind its caller's others is refused."""
        self._at_once, self._seconds = at_once, seconds
        self._taken: dict[Hashable, int] = {}
        self._queues: dict[Hashable, deque[asyncio.Future[None]]] = {}

    async def take(self, caller: Hashable) -> None:
        taken = self._taken.get(caller, 0)
        if taken < self._at_once:
            self._taken[caller] = taken + 1
            return
        turn = asyncio.Future[None]()
        self._queues.setdefault(caller, deque()).append(turn)
        try:
            async with asyncio.timeout(self._seconds):
                await turn
        except BaseException as error:
            if not turn.cancelled():  # it came just as the wait ended
                self.give_back(caller)
            if isinstance(error, TimeoutError):
                raise RateLimited from None
            raise

    def give_back(self, caller: Hashable) -> None:
        queue = self._queues.get(caller)
        while queue:
            if not (turn := queue.popleft()).cancelled():
                turn.set_result(None)
                return
        self._queues.pop(caller, None)
        self._taken[caller] -= 1
        if not self._taken[caller]:
            del self._taken[caller]

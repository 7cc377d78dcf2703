"""One socket's side of the hub: the frames waiting for it, and why it has to close."""

import asyncio
from collections import deque
from enum import IntEnum

MAX_BACKLOG = 1_000_000  # characters


class Close(IntEnum):
    """WebSocket close codes: 4000 plus the HTTP status that means the same."""

    unauthenticated = 4401
    banned = 4403
    no_profile = 4404
    too_slow = 4408
    replaced = 4409
    invalid_request = 4422
    rate_limited = 4429
    unavailable = 4503


class Listener:
    def __init__(self, person: int) -> None:
        self.person = person
        self.ended: asyncio.Future[Close] = asyncio.get_running_loop().create_future()
        self._backlog = deque[str]()
        self._size = 0
        self._arrived = asyncio.Event()

    def offer(self, frame: str) -> None:
        """Never waits, so a reader who falls behind delays nobody else."""
        self._size += len(frame)
        if self._size > MAX_BACKLOG:
            self.end(Close.too_slow)
        else:
            self._backlog.append(frame)
            self._arrived.set()

    async def take(self) -> str:
        while not self._backlog:
            self._arrived.clear()
            await self._arrived.wait()
        self._size -= len(self._backlog[0])
        return self._backlog.popleft()

    def end(self, why: Close) -> None:
        if not self.ended.done():
            self.ended.set_result(why)

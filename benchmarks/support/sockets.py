"""A crowd of open sockets, which notes when each frame arrives."""

import asyncio
import resource
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager
from time import perf_counter

import msgspec
from websockets.asyncio.client import ClientConnection, connect


class Crowd:
    def __init__(self) -> None:
        self.message_frames = 0
        self.told: dict[str, dict[int, float]] = defaultdict(dict)  # of a match: whom, and when

    async def listen(self, number: int, socket: ClientConnection) -> None:
        while True:
            frame = msgspec.json.decode(await socket.recv(decode=False))
            if frame["type"] == "match":
                self.told[frame["match_id"]].setdefault(number, perf_counter())
            self.message_frames += frame["type"] == "message"

    async def wait_for(self, condition: Callable[[], bool], what: str) -> None:
        deadline = perf_counter() + 30
        while not condition():
            if perf_counter() > deadline:
                raise RuntimeError(f"Not every {what} reached its sockets.")
            await asyncio.sleep(0.01)


@asynccontextmanager
async def crowd_of(url: str, tokens: Iterable[str]) -> AsyncIterator[Crowd]:
    """One socket per token. If the server closes any of them, the block fails."""
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    address, at_once = f"{url.replace('http', 'ws')}/api/v1/events", asyncio.Semaphore(20)

    async def open_one(token: str) -> ClientConnection:
        headers = {"Authorization": f"Bearer {token}"}
        async with at_once:
            return await connect(
                address, additional_headers=headers, ping_interval=None, proxy=None
            )

    crowd, sockets = Crowd(), await asyncio.gather(*map(open_one, tokens))
    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(crowd.listen(*each)) for each in enumerate(sockets)]
        yield crowd
        for task, socket in zip(tasks, sockets, strict=True):
            task.cancel()
            socket.transport.abort()

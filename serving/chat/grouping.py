"""Sharing one round trip among the requests that arrive during the last."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Generic, TypeVar

from serving.core.problems import Unavailable

Item = TypeVar("Item")
Answer = TypeVar("Answer")

MAX_GROUP = 200
MAX_WAITING = 5000
PATIENCE = 0.25  # seconds; after that, a slow group no longer holds up the next


class Grouped(Generic[Item, Answer]):
    """Makes a function of many items callable with one. A lone call waits for nobody."""

    def __init__(self, work: Callable[[list[Item]], Awaitable[Sequence[Answer]]]) -> None:
        self._work = work
        self._waiting: list[tuple[Item, asyncio.Future[Answer]]] = []
        self._dispatcher: asyncio.Task[None] | None = None
        self._slow = set[asyncio.Task[None]]()  # the loop itself keeps no task alive

    async def __call__(self, item: Item) -> Answer:
        if len(self._waiting) >= MAX_WAITING:
            raise Unavailable
        answer = asyncio.Future[Answer]()
        self._waiting.append((item, answer))
        if self._dispatcher is None or self._dispatcher.done():
            self._dispatcher = asyncio.create_task(self._dispatch())
        return await answer

    async def _dispatch(self) -> None:
        while group := self._waiting[:MAX_GROUP]:
            del self._waiting[:MAX_GROUP]
            _, slow = await asyncio.wait([asyncio.create_task(self._run(group))], timeout=PATIENCE)
            self._slow = slow | {task for task in self._slow if not task.done()}

    async def _run(self, group: list[tuple[Item, asyncio.Future[Answer]]]) -> None:
        try:
            answers = await self._work([item for item, _ in group])
            for (_, future), answer in zip(group, answers, strict=True):
                if not future.cancelled():
                    future.set_result(answer)
        except Exception as error:
            for _, future in group:
                if not future.done():
                    future.set_exception(error)

"""Group commit: the requests that arrive during one round trip share the next.

There is no timer, so a lone request waits for nobody, and groups grow with the load.
"""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from contextvars import Context
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from serving.core.problems import Unavailable

Item = TypeVar("Item")
Answer = TypeVar("Answer")


@dataclass(frozen=True)
class Limits:
    group: int  # items, by weight
    waiting: int  # likewise; more are refused
    patience: float  # seconds; after that, a slow group no longer holds up the next
    gives_up: bool = False  # whether it is then refused, with all who waited behind it
    in_flight: int = 1  # groups


class _Request(NamedTuple, Generic[Item, Answer]):
    item: Item
    weight: int
    answer: asyncio.Future[Answer]


class Grouped(Generic[Item, Answer]):
    """Makes a function of many items callable with one."""

    def __init__(
        self, work: Callable[[list[Item]], Awaitable[Sequence[Answer]]], limits: Limits
    ) -> None:
        self._work, self._limits = work, limits
        self._queue = deque[_Request[Item, Answer]]()
        self._waiting = self._lanes = 0
        self._tasks = set[asyncio.Task[None]]()  # the loop itself keeps no task alive

    def __call__(self, item: Item, weight: int = 1) -> asyncio.Future[Answer]:
        if self._waiting + weight > self._limits.waiting:
            raise Unavailable
        answer = asyncio.Future[Answer]()
        self._queue.append(_Request(item, weight, answer))
        self._waiting += weight
        if self._lanes < self._limits.in_flight:
            self._lanes += 1
            self._start(self._lane())
        return answer

    def _start(self, steps: Coroutine[None, None, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(steps, context=Context())  # it belongs to no one request
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def _lane(self) -> None:
        while group := self._take(self._limits.group):
            # It is left to run, not cancelled: cancelling a query needs an answer from Postgres.
            _, overdue = await asyncio.wait(
                [self._start(self._run(group))], timeout=self._limits.patience
            )
            if overdue and self._limits.gives_up:
                _fail(group + self._take(self._waiting), Unavailable())
        self._lanes -= 1

    def _take(self, most: int) -> list[_Request[Item, Answer]]:
        group, weight = [], 0
        while self._queue and weight < most:
            group.append(self._queue.popleft())
            weight += group[-1].weight
        self._waiting -= weight
        return group

    async def _run(self, group: list[_Request[Item, Answer]]) -> None:
        try:
            answers = await self._work([request.item for request in group])
            for request, answer in zip(group, answers, strict=True):
                if not request.answer.done():
                    request.answer.set_result(answer)
        except Exception as error:
            _fail(group, error)


def _fail(group: list[_Request[Item, Answer]], error: Exception) -> None:
    for request in group:
        if not request.answer.done():
            request.answer.set_exception(error)

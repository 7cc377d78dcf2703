"""The statement timeout.

Postgres's own belongs to a session, which PgBouncer shares among its clients. So the clock is
ours, and psycopg has the server cancel what runs past it.
"""

import asyncio
import logging
from collections.abc import Awaitable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Self, TypeVar

import psycopg

log = logging.getLogger(__name__)

T = TypeVar("T")

CLOSING_ALL_MATCHES = 12.0  # a ban or a deletion has to succeed, however many there are

_stretch = ContextVar[float | None]("stretch", default=1.0)


@contextmanager
def stretched(times: float | None) -> Iterator[None]:
    """Statements in the block get the timeout this many times over; with None, no timeout."""
    token = _stretch.set(times)
    try:
        yield
    finally:
        _stretch.reset(token)


def timed_cursor(seconds: float) -> type[psycopg.AsyncCursor[Any]]:
    async def timed(query: Any, running: Awaitable[T]) -> T:
        times = _stretch.get()
        try:
            async with asyncio.timeout(times and times * seconds):
                return await running
        except TimeoutError:
            log.warning("Cancelled a statement that ran too long: %.200s", query)
            raise psycopg.errors.QueryCanceled from None

    class TimedCursor(psycopg.AsyncCursor[Any]):
        async def execute(self, query: Any, *arguments: Any, **options: Any) -> Self:
            return await timed(query, super().execute(query, *arguments, **options))

        async def executemany(self, query: Any, *arguments: Any, **options: Any) -> None:
            await timed(query, super().executemany(query, *arguments, **options))

    return TimedCursor

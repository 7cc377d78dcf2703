"""The swipe store: the one way to read and write swipes, whatever engine holds them."""

import asyncio
import inspect
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import Any, TypeVar

from infra.settings import Settings
from infra.store.postgres import AsyncConnection, Connections, connect_async
from infra.store.swipes.interface import SwipeStore
from infra.store.swipes.postgres.store import PostgresSwipes

T = TypeVar("T")


def swipe_store(settings: Settings, postgres: Connections) -> SwipeStore:
    """The installation's store. `postgres` lends connections, as a pool's `connection` does."""
    return PostgresSwipes(postgres)


class BlockingSwipeStore:
    """Every operation of `SwipeStore`, for jobs and commands: no `await`, and plain iterators."""

    def __init__(self, runner: asyncio.Runner, db: AsyncConnection, store: SwipeStore) -> None:
        self._runner, self._db, self._store = runner, db, store

    def __getattr__(self, name: str) -> Any:
        member = getattr(self._store, name)
        if inspect.isasyncgenfunction(member):
            return lambda *args, **kwargs: self._each(member(*args, **kwargs))
        if inspect.iscoroutinefunction(member):
            return lambda *args, **kwargs: self._runner.run(member(*args, **kwargs))
        return member

    def run(self, work: Callable[..., Coroutine[Any, Any, T]], *args: Any) -> T:
        """Wait for `work(db, store, *args)`, such as `infra.store.matching.make_matches`."""
        return self._runner.run(work(self._db, self._store, *args))

    def _each(self, items: AsyncIterator[T]) -> Iterator[T]:
        async def next_item() -> T:
            return await anext(items)

        with suppress(StopAsyncIteration):
            while True:
                yield self._runner.run(next_item())


@contextmanager
def open_swipe_store(settings: Settings) -> Iterator[BlockingSwipeStore]:
    """It has one connection of its own: finish one operation's iterator before the next."""
    with asyncio.Runner() as runner:
        db = runner.run(connect_async(settings))
        store = swipe_store(settings, lambda: nullcontext(db))
        try:
            yield BlockingSwipeStore(runner, db, store)
        finally:
            runner.run(store.close())
            runner.run(db.close())

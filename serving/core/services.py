"""One process's connections, and the objects that its domains build on them."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Annotated, Any, TypeVar

from fastapi import Depends
from fastapi.requests import HTTPConnection
from psycopg.rows import namedtuple_row

from infra.settings import Settings
from infra.store.postgres import AsyncConnection
from infra.store.swipes import swipe_store
from serving.core.pool import Pool
from serving.core.redis import OptionalRedis

T = TypeVar("T")


class Services:
    def __init__(self, settings: Settings, *, is_timed: bool = False) -> None:
        """With `is_timed`, statements outside the worker's loops have a timeout."""
        self.settings = settings
        self.redis = OptionalRedis(settings)
        self.pool = Pool(settings, is_timed=is_timed)
        self.swipes = swipe_store(settings, self.pool.connection)
        self._shared: dict[Callable[[Services], Any], Any] = {}

    def shared(self, build: Callable[["Services"], T]) -> T:
        """This process's one instance of a class, built on first use."""
        if build not in self._shared:
            self._shared[build] = build(self)
        return self._shared[build]

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[AsyncConnection]:
        async with self.pool.connection() as db, db.transaction():
            yield db

    async def fetch(self, sql: str, **parameters: Any) -> list[Any]:
        """Run one statement in a transaction of its own. Rows are named tuples."""
        async with self.pool.connection() as db:
            cursor = await db.cursor(row_factory=namedtuple_row).execute(sql, parameters)
            return await cursor.fetchall() if cursor.description is not None else []

    async def fetch_one(self, sql: str, **parameters: Any) -> Any | None:
        rows = await self.fetch(sql, **parameters)
        return rows[0] if rows else None


@asynccontextmanager
async def open_services(settings: Settings, *, is_timed: bool = False) -> AsyncIterator[Services]:
    services = Services(settings, is_timed=is_timed)
    await services.pool.open()
    try:
        yield services
    finally:
        await services.swipes.close()
        await services.pool.close()
        await services.redis.aclose()


async def _services(connection: HTTPConnection) -> Services:
    return connection.app.state.services


App = Annotated[Services, Depends(_services)]

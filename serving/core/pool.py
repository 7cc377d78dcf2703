"""A pool of Postgres connections that fails quickly in an outage and recovers by itself."""

import select
from typing import Any

from psycopg_pool import AsyncConnectionPool

from infra.settings import Settings
from infra.store.postgres import AsyncConnection, connection_options

# Seconds to wait for a connection: as a rule, and after one was lost.
PATIENT, WARY = 2.0, 0.5


def serving_options(settings: Settings) -> dict[str, Any]:
    """Drop a connection whose host has been silent for 10 s. TCP alone would wait for hours."""
    silence = {"keepalives_idle": 5, "keepalives_interval": 1, "tcp_user_timeout": 10_000}
    return connection_options(settings) | silence


class Pool(AsyncConnectionPool[AsyncConnection]):
    def __init__(self, settings: Settings) -> None:
        super().__init__(
            settings.postgres_url,
            kwargs=serving_options(settings),
            min_size=2,
            max_size=settings.postgres_pool_size,
            timeout=PATIENT,
            max_waiting=1000,
            # The pool's own retries back off for minutes. Once they give up, any request retries.
            reconnect_timeout=WARY / 2,
            open=False,
        )

    async def getconn(self, timeout: float | None = None) -> AsyncConnection:
        while _was_dropped(db := await super().getconn(timeout)):
            await db.close()
            await self.putconn(db)
        self.timeout = PATIENT
        return db

    async def putconn(self, conn: AsyncConnection) -> None:
        if conn.closed:
            self.timeout = WARY
        await super().putconn(conn)


def _was_dropped(db: AsyncConnection) -> bool:
    """Postgres speaks to an idle connection only to end it, so this needs no round trip."""
    poller = select.poll()
    poller.register(db.fileno(), select.POLLIN)
    return bool(poller.poll(0))

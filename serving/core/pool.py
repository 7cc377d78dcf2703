"""A pool of Postgres connections that no caller or statement can hold.

It fails quickly in an outage, and recovers by itself.
"""

import select
from collections.abc import Hashable
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from psycopg_pool import AsyncConnectionPool

from infra.settings import Settings
from infra.store.postgres import AsyncConnection, connection_options
from serving.core.timeouts import timed_cursor
from serving.core.turns import Turns

# Seconds to wait for a connection: as a rule, and after one was lost.
PATIENT, WARY = 2.0, 0.5


@dataclass(slots=True)
class Borrower:
    """One request. Its connections count as one, or two nested ones could wait for each other."""

    caller: Hashable
    connections: int = 0


BORROWER = ContextVar[Borrower | None]("borrower", default=None)


def serving_options(settings: Settings) -> dict[str, Any]:
    """Drop a connection whose host has been silent for 10 s. TCP alone would wait for hours."""
    silence = {"keepalives_idle": 5, "keepalives_interval": 1, "tcp_user_timeout": 10_000}
    return connection_options(settings) | silence


class Pool(AsyncConnectionPool[AsyncConnection]):
    def __init__(self, settings: Settings, *, is_timed: bool = False) -> None:
        seconds = settings.statement_timeout.total_seconds()
        timing = {"cursor_factory": timed_cursor(seconds)} if is_timed else {}
        super().__init__(
            settings.postgres_url,
            kwargs=serving_options(settings) | timing,
            min_size=2,
            max_size=settings.postgres_pool_size,
            timeout=PATIENT,
            max_waiting=1000,
            # The pool's own retries back off for minutes. Once they give up, any request retries.
            reconnect_timeout=WARY / 2,
            open=False,
        )
        self._turns = Turns(max(1, settings.postgres_pool_size // 3), seconds)
        self._borrowers: dict[AsyncConnection, Borrower | None] = {}

    async def getconn(self, timeout: float | None = None) -> AsyncConnection:
        await self._start_loan(borrower := BORROWER.get())
        try:
            while _was_dropped(db := await super().getconn(timeout)):
                await db.close()
                await self.putconn(db)
        except BaseException:
            self._end_loan(borrower)
            raise
        self._borrowers[db] = borrower
        self.timeout = PATIENT
        return db

    async def putconn(self, conn: AsyncConnection) -> None:
        self._end_loan(self._borrowers.pop(conn, None))
        if conn.closed:
            self.timeout = WARY
        await super().putconn(conn)

    async def _start_loan(self, borrower: Borrower | None) -> None:
        if borrower is None:
            return
        if not borrower.connections:
            await self._turns.take(borrower.caller)
            if borrower.connections:  # another task of the request got its turn meanwhile
                self._turns.give_back(borrower.caller)
        borrower.connections += 1

    def _end_loan(self, borrower: Borrower | None) -> None:
        if borrower:
            borrower.connections -= 1
            if not borrower.connections:
                self._turns.give_back(borrower.caller)


def _was_dropped(db: AsyncConnection) -> bool:
    """Postgres speaks to an idle connection only to end it, so this needs no round trip."""
    poller = select.poll()
    poller.register(db.fileno(), select.POLLIN)
    return bool(poller.poll(0))

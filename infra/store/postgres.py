"""Connecting to Postgres, and reading named queries from `.sql` files."""

import re
from collections.abc import Callable, Iterator
from contextlib import AbstractAsyncContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

import psycopg
from psycopg.pq import TransactionStatus
from psycopg.rows import TupleRow

from infra.errors import MatchdeckError
from infra.settings import Settings

Connection = psycopg.Connection[TupleRow]
AsyncConnection = psycopg.AsyncConnection[TupleRow]
Connections = Callable[[], AbstractAsyncContextManager[AsyncConnection]]  # lends one for a block

# A job's leases last as long as its session, which idles while Spark works. So it must never time
# out, yet end within two minutes of its machine falling silent, where TCP would wait for hours.
SESSION = """
    SET idle_session_timeout = 0;
    SET tcp_keepalives_idle = 60; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 6
"""


def connection_options(settings: Settings) -> dict[str, Any]:
    """Autocommit, so that `with db.transaction()` is a transaction and never a mere savepoint."""
    return {
        "autocommit": True,
        "connect_timeout": 3,
        "prepare_threshold": 1 if settings.postgres_prepare else None,
    }


def connect(settings: Settings, **options: Any) -> Connection:
    with _explained():
        db = psycopg.connect(settings.postgres_url, **connection_options(settings), **options)
    db.execute(SESSION, prepare=False)
    return db


async def connect_async(settings: Settings) -> AsyncConnection:
    with _explained():
        db = await AsyncConnection.connect(settings.postgres_url, **connection_options(settings))
    await db.execute(SESSION, prepare=False)
    return db


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except psycopg.OperationalError as error:
        cause = str(error).splitlines()[0]
        raise MatchdeckError(
            f"Cannot reach Postgres ({cause}). Check MATCHDECK_POSTGRES_URL, or run `matchdeck up`."
        ) from error
    except psycopg.ProgrammingError:  # its message would quote the URL, password included
        raise MatchdeckError("Set MATCHDECK_POSTGRES_URL to a postgresql:// URL.") from None


def transaction(db: AsyncConnection) -> AbstractAsyncContextManager[Any]:
    """The caller's transaction if one is open, which spares a savepoint's two round trips."""
    is_open = db.pgconn.transaction_status != TransactionStatus.IDLE
    return nullcontext() if is_open else db.transaction()


async def fetch(db: AsyncConnection, query: str, *parameters: Any) -> list[Any]:
    rows = await db.execute(query, parameters or None)
    return await rows.fetchall() if rows.rownumber is not None else []


def load_queries(module_file: str, name: str = "queries.sql") -> dict[str, str]:
    """The queries in a file beside a module, each under its `-- name: ...` line."""
    text = Path(module_file).with_name(name).read_text(encoding="utf-8")
    _, *parts = re.split(r"^-- name: (\w+)\n", text, flags=re.MULTILINE)
    return {key: sql.strip() for key, sql in zip(parts[::2], parts[1::2], strict=True)}

"""DuckDB, which sorts more rows than fit in memory, and runs SQL over Arrow tables."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache

import duckdb
import pyarrow as pa

# All that we use is built in, so it has nothing to download.
CONFIG = {"autoinstall_known_extensions": "false", "autoload_known_extensions": "false"}


def connect(**config: str) -> duckdb.DuckDBPyConnection:
    duck = duckdb.connect(config={**CONFIG, **config})
    duck.execute("SET GLOBAL TimeZone = 'UTC'; SET enable_progress_bar = false")
    return duck


def query(sql: str, tables: Mapping[str, pa.Table]) -> pa.Table:
    """For tables that are small enough to work on in memory."""
    with interruptible(), _shared().cursor() as cursor:
        for name, table in tables.items():
            cursor.register(name, table)
        return cursor.sql(sql).to_arrow_table()


@contextmanager
def interruptible() -> Iterator[None]:
    """DuckDB reports Ctrl-C as an error of its own."""
    try:
        yield
    except RuntimeError as error:
        if "Query interrupted" in str(error):
            raise KeyboardInterrupt from None
        raise


@cache
def _shared() -> duckdb.DuckDBPyConnection:
    return connect(threads="1", temp_directory="")

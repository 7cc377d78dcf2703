"""The installation that an import writes to, and moving Arrow tables in and out of its Postgres."""

from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from infra.settings import Settings
from infra.store.postgres import Connection, connect
from infra.store.swipes import BlockingSwipeStore, open_swipe_store
from matchdeck.importing.subjects import Subjects


class Target(ExitStack):
    """For one thread. Leaving it closes whatever it opened."""

    def __init__(self, db: Connection, settings: Settings, subjects: Subjects) -> None:
        super().__init__()
        self.db, self.settings, self.subjects = db, settings, subjects

    @contextmanager
    def another(self) -> Iterator["Target"]:
        with connect(self.settings) as db, Target(db, self.settings, self.subjects) as target:
            yield target

    @cached_property
    def swipes(self) -> BlockingSwipeStore:
        return self.enter_context(open_swipe_store(self.settings))

    def copy(self, table: str, rows: pa.Table) -> None:
        """The names of the table and its columns are ours, never a file's."""
        rows = pa.table(list(map(_printable, rows.columns)), rows.column_names)
        text = pa.BufferOutputStream()
        pyarrow.csv.write_csv(rows, text, pyarrow.csv.WriteOptions(include_header=False))
        statement = f"COPY {table} ({', '.join(rows.column_names)}) FROM STDIN (FORMAT csv)"
        with self.db.cursor().copy(statement) as copy:
            copy.write(memoryview(text.getvalue()))

    def execute(self, sql: str, **parameters: object) -> int:
        """Returns how many rows it touched. It is planned anew, as tables grow under an import."""
        return self.db.execute(sql, parameters or None, prepare=False).rowcount

    def tally(self, sql: str, **parameters: object) -> Counter[str]:
        """For a query that returns what became of rows, and of how many."""
        return Counter(dict(self.db.execute(sql, parameters or None, prepare=False).fetchall()))


def _printable(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Arrow prints a time several times faster without its zone, which is always UTC."""
    if not pa.types.is_timestamp(column.type):
        return column
    return pc.binary_join_element_wise(column.cast(pa.timestamp("us")).cast(pa.string()), "Z", "")

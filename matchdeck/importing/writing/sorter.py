"""Setting checked rows aside, and handing them back in order, however many there are.

Postgres fills an index several times faster in key order, and rows about the same thing meet.
"""

import fcntl
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from infra.errors import MatchdeckError
from infra.store.postgres import load_queries
from matchdeck.importing.reading import duck

SQL = load_queries(__file__, "sorter.sql")
SCRATCH = "matchdeck-import-"
PART_BYTES = 16 << 20
MEMORY = "256MB"  # the rest goes to disk
THREADS = "2"  # each needs its share of that


class Sorter:
    def __init__(self, connection: duckdb.DuckDBPyConnection, key: Sequence[str]) -> None:
        self._duck, self._key = connection, key
        self._schema = pa.schema([])
        self.count = self._bytes = 0

    def add(self, rows: pa.Table) -> None:
        if len(rows):
            arrived = self._duck.from_arrow(rows)
            (arrived.insert_into if self.count else arrived.create)("checked")
            self._schema, self.count = rows.schema, self.count + len(rows)
            self._bytes += rows.nbytes

    def take_contradictions(self) -> pa.Table:
        """Remove and return the rows that differ from the first one with their key."""
        if not self.count:
            return pa.table({name: [] for name in ("line", *self._key)})
        values = ", ".join(name for name in self._schema.names if name != "line")
        taking = SQL["take_contradictions"].format(key=", ".join(self._key), values=values)
        taken = self._duck.sql(taking).to_arrow_table()
        self.count -= len(taken)
        return taken.sort_by("line")

    def parts(self, order: str, size: int) -> Iterator[pa.Table]:
        """Up to about `size` rows at a time, by key and then `order`. No key is in two parts."""
        if not self.count:
            return
        pa.default_memory_pool().release_unused()  # what reading took, before the sort takes more
        size = max(1, min(size, PART_BYTES * self.count // self._bytes))
        ordered = self._duck.sql(SQL["in_order"].format(key=", ".join(self._key), order=order))
        rest = self._schema.empty_table()
        for batch in ordered.to_arrow_reader(size):
            arrived = pa.Table.from_batches([batch]).cast(self._schema)
            rows = pa.concat_tables([rest, arrived]).combine_chunks()
            last_key_starts = np.flatnonzero(differ_from_previous(rows, self._key))[-1]
            end = last_key_starts if len(rows) >= size else 0
            if end:
                yield rows[:end]
            rest = rows[end:]
        yield rest


@contextmanager
def open_sorter(key: Sequence[str]) -> Iterator[Sorter]:
    with _scratch_folder() as folder, duck.interruptible():
        limits = {"memory_limit": MEMORY, "threads": THREADS, "preserve_insertion_order": "false"}
        try:
            with duck.connect(temp_directory=folder, **limits) as connection:
                yield Sorter(connection, key)
        except (duckdb.IOException, duckdb.OutOfMemoryException) as error:
            cause = str(error).splitlines()[0]
            raise MatchdeckError(f"Sorting failed ({cause}). Give TMPDIR more room.") from error


@contextmanager
def _scratch_folder() -> Iterator[str]:
    """It holds people's messages, so the folder of an import that was killed is deleted next time.

    One that is in use is locked, from before it holds anything.
    """
    for spilled in Path(gettempdir()).glob(f"{SCRATCH}*/spilled"):
        with suppress(OSError), _locked(spilled.parent):
            shutil.rmtree(spilled.parent)
    with TemporaryDirectory(prefix=SCRATCH) as folder, _locked(Path(folder)):
        yield f"{folder}/spilled"


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)


def differ_from_previous(rows: pa.Table, names: Sequence[str]) -> NDArray[np.bool_]:
    """In any of these columns. The first row does."""
    differs = np.arange(len(rows)) == 0
    for name in names:
        now, before = rows[name][1:], rows[name][:-1]
        unequal = pc.coalesce(pc.not_equal(now, before), pc.xor(now.is_null(), before.is_null()))
        differs[1:] |= np.asarray(unequal, bool)
    return differs

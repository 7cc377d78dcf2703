"""A file to import, whatever its format, as batches of rows under our column names."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import reduce
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from infra.errors import MatchdeckError
from matchdeck.importing.delimited import DelimitedFile
from matchdeck.importing.faults import Faults, Lines
from matchdeck.importing.rows import Rows, plain
from matchdeck.progress import progress

BATCH_ROWS = 100_000
ALIASES = {"latitude": "lat", "longitude": "lon", "lng": "lon", "dateofbirth": "birth_date"}


@dataclass(frozen=True)
class Options:
    encoding: str = "utf-8"
    day_first: bool | None = None  # None: the file's own dates have to settle it
    skip_bad_rows: bool = False


DEFAULTS = Options()


@dataclass(frozen=True)
class Columns:
    required: tuple[str, ...]
    optional: tuple[str, ...] = ()

    def match(self, names: list[str]) -> list[str | None]:
        """Our name for each of a file's columns, or None for one that we do not use."""
        ours = {plain(name): name for name in (*self.required, *self.optional)}
        return [ours.get(plain(ALIASES.get(plain(name), name))) for name in names]


class Source:
    """CSV, gzipped CSV, Parquet or a table in memory. It can be read any number of times."""

    def __init__(self, file: Path | pa.Table, columns: Columns, options: Options) -> None:
        self.name = file.name if isinstance(file, Path) else "the table"
        self.columns, self.options = columns, options
        with self._reading():
            self._file = self._open(file) if isinstance(file, Path) else file
        is_text = isinstance(self._file, DelimitedFile)
        names = self._file.header.names if is_text else _schema(self._file).names
        self._ours = columns.match(names)
        self.ignored = [name for name, ours in zip(names, self._ours, strict=True) if not ours]
        self.faults = Faults("line" if is_text else "row")
        self.good = 0  # rows that have passed every check
        self._check_header()

    def read(self) -> Iterator[Rows]:
        """Every row that is not blank. Those with a required cell empty are already rejected."""
        with progress("Checking", total=1) as show:
            for rows, share in self._rows(self.faults):
                for column in self.columns.required:
                    rows.reject(rows[column].is_null(), column, "is empty")
                yield rows
                self.good += rows.passed
                show(share)

    def scan(self, column: str) -> Iterator[pa.Array]:
        """One column from the top, for a question that a single batch cannot answer."""
        return (rows[column] for rows, _ in self._rows(Faults("")))

    def accept(self) -> None:
        """Call this once every row is checked, and before anything is written."""
        if self.faults and not self.options.skip_bad_rows:
            raise self.refusal(f"{self.faults}. Fix these rows, or pass --skip-bad-rows")

    def refusal(self, reason: str) -> MatchdeckError:
        return MatchdeckError(f"Nothing was imported from {self.name}: {reason}.")

    def _open(self, path: Path) -> DelimitedFile | pyarrow.parquet.ParquetFile:
        with path.open("rb") as file:
            magic = file.read(4)
        if magic == b"PAR1":
            return pyarrow.parquet.ParquetFile(path, pre_buffer=False, buffer_size=1 << 20)
        if magic == b"PK\3\4":
            raise self.refusal("it is a spreadsheet or a zip archive. Save the table as CSV")
        return DelimitedFile(
            path, self.options.encoding, lambda names: len({*self.columns.match(names)} - {None})
        )

    def _check_header(self) -> None:
        found = Counter(filter(None, self._ours))
        if not self._ours:
            raise self.refusal("it is empty")
        if not found:
            raise self.refusal(
                f"it has no header with the columns {', '.join(self.columns.required)}."
                f" If it is not {self.options.encoding} text, pass --encoding"
            )
        if missing := [name for name in self.columns.required if name not in found]:
            raise self.refusal(f"it has no column named {', '.join(missing)}. Check its header")
        if doubled := [name for name, count in found.items() if count > 1]:
            raise self.refusal(f"it has two columns for {doubled[0]}. Remove one")

    def _rows(self, faults: Faults) -> Iterator[tuple[Rows, float]]:
        with self._reading():
            for batch, lines, share in self._batches(faults):
                named = zip(self._ours, batch.columns, strict=True)
                columns = {
                    name: _cells(column, name in self.columns.optional)
                    for name, column in named
                    if name
                }
                filled = reduce(pc.or_, (column.is_valid() for column in columns.values()))
                if filled.false_count:
                    columns = {name: column.filter(filled) for name, column in columns.items()}
                if filled.true_count:
                    yield Rows(columns, lines[np.asarray(filled)], faults), share

    def _batches(self, faults: Faults) -> Iterator[tuple[pa.RecordBatch, Lines, float]]:
        file, done = self._file, 0
        if isinstance(file, DelimitedFile):
            yield from file.batches(faults)
            return
        in_memory = isinstance(file, pa.Table)
        total = len(file) if in_memory else file.metadata.num_rows
        for batch in file.to_batches(BATCH_ROWS) if in_memory else file.iter_batches(BATCH_ROWS):
            done += len(batch)
            yield batch, np.arange(done - len(batch), done) + 1, done / max(1, total)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError, LookupError, pa.ArrowException) as error:
            if isinstance(error, UnicodeError) or "invalid UTF8" in str(error):
                reason = f"it is not {self.options.encoding} text. Pass --encoding, such as cp1252"
            elif "straddl" in str(error):
                reason = "a row is longer than 4 MB. Look for a quote that is never closed"
            else:
                reason = f"it cannot be read: {str(error).splitlines()[0]}"
            raise self.refusal(reason) from error


def _schema(file: pa.Table | pyarrow.parquet.ParquetFile) -> pa.Schema:
    return file.schema if isinstance(file, pa.Table) else file.schema_arrow


def _cells(column: pa.Array, is_optional: bool) -> pa.Array:
    if pa.types.is_timestamp(column.type):
        return column
    if isinstance(column, pa.ListArray | pa.LargeListArray):
        # The last bar marks a single item as one, whatever commas it holds.
        joined = pc.binary_join(column.cast(pa.list_(pa.string())), "|")
        column = pc.binary_join_element_wise(joined, "", "|")
    text = pc.utf8_trim_whitespace(column.cast(pa.string()))
    # Database exports spell out an empty cell. A required one may really be the word NULL.
    is_empty = pc.is_in(text, pa.array(["", "\\N", *["NULL", "null"] * is_optional]))
    return pc.if_else(is_empty, None, text) if is_empty.true_count else text

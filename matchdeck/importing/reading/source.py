"""A file to import, whatever its format, as batches of rows under our column names."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from infra.errors import MatchdeckError
from matchdeck.importing.reading import header
from matchdeck.importing.reading.delimited import DelimitedFile
from matchdeck.importing.reading.faults import Faults, Lines
from matchdeck.importing.reading.rows import Column, Rows
from matchdeck.progress import progress

BATCH_ROWS = 100_000
BATCH_BYTES = 32 << 20

# How databases, R, pandas and spreadsheets spell out an empty cell. They count as one only in an
# optional column, since a name or a message may really be the word NULL.
SPELLED_EMPTY = {
    *("NULL", "null", "nil", "None", "NA", "<NA>", "N/A", "n/a", "#N/A", "NaN", "nan", "NaT"),
    *("0000-00-00", "0000-00-00 00:00:00"),
}


@dataclass(frozen=True)
class Options:
    encoding: str = "utf-8"
    day_first: bool | None = None  # None: the file's own dates have to settle it
    skip_bad_rows: bool = False
    naming: header.Naming = field(default_factory=header.Naming)


DEFAULTS = Options()


class Source:
    """CSV, gzipped CSV, Parquet or a table in memory. It can be read any number of times."""

    def __init__(
        self, file: Path | pa.Table, columns: Mapping[str, Column], options: Options
    ) -> None:
        self.name = file.name if isinstance(file, Path) else "the table"
        self.folder = file.parent.resolve() if isinstance(file, Path) else Path.cwd()
        self.columns, self.options = columns, options
        with self._reading():
            self._file = self._open(file) if isinstance(file, Path) else file
        is_text = isinstance(self._file, DelimitedFile)
        names = self._file.header.names if is_text else _schema(self._file).names
        self._ours = options.naming.match(names, columns)
        self.theirs = dict(zip(self._ours, names, strict=True))  # the file's names, by ours
        self.ignored = options.naming.ignored(names, self._ours)
        self.faults = Faults("line" if is_text else "row")
        self.settled: dict[str, Any] = {}  # what earlier rows have shown of a column, by its name
        if fault := header.fault(self._ours, columns, options.encoding):
            raise self.refusal(fault)

    def read(self, most: int = BATCH_ROWS) -> Iterator[Rows]:
        """Every row that is not blank. Those with a required cell empty are already rejected."""
        with progress(f"Checking {self.name}", total=1) as show:
            for rows, share in self._rows(self.faults, most):
                for name, column in self.columns.items():
                    if not column.optional:
                        rows.reject(rows[name].is_null(), name, "is empty")
                yield rows
                show(share)

    def scan(self, name: str) -> Iterator[pa.Array]:
        """One column from the top, for a question that a single batch cannot answer."""
        return (rows[name] for rows, _ in self._rows(Faults(""), BATCH_ROWS))

    def accept(self) -> None:
        """Call this once every row is checked, and before anything is written."""
        if self.faults and not self.options.skip_bad_rows:
            raise self.refusal(f"{self.faults}. Fix these rows, or pass --skip-bad-rows")

    def refusal(self, reason: str) -> MatchdeckError:
        return MatchdeckError(f"Nothing was imported from {self.name}: {reason}.")

    def _open(self, path: Path) -> DelimitedFile | pyarrow.parquet.ParquetFile:
        def known(names: list[str]) -> int:
            return len({*self.options.naming.match(names, self.columns)} - {None})

        with path.open("rb") as file:
            magic = file.read(4)
        if magic == b"PAR1":
            return pyarrow.parquet.ParquetFile(path, pre_buffer=False, buffer_size=1 << 20)
        if magic == b"PK\3\4":
            raise self.refusal("it is a spreadsheet or a zip archive. Save the table as CSV")
        return DelimitedFile(path, self.options.encoding, known)

    def _rows(self, faults: Faults, most: int) -> Iterator[tuple[Rows, float]]:
        """Up to `most` rows at a time, with the share of the file that they complete."""
        before = 0.0
        with self._reading():
            for batch, lines, share in self._batches(faults):
                named = zip(self._ours, batch.columns, strict=True)
                cells = pa.record_batch({our: self._cells(our, raw) for our, raw in named if our})
                filled = reduce(pc.or_, (column.is_valid() for column in cells.columns))
                if filled.false_count:
                    cells, lines = cells.filter(filled), lines[np.asarray(filled)]
                for start in range(0, len(cells), most):
                    end = min(start + most, len(cells))
                    part = dict(zip(cells.column_names, cells[start:end].columns, strict=True))
                    done = before + (share - before) * end / len(cells)
                    yield Rows(self, part, lines[start:end], faults), done
                before = share

    def _batches(self, faults: Faults) -> Iterator[tuple[pa.RecordBatch, Lines, float]]:
        file, done = self._file, 0
        if isinstance(file, DelimitedFile):
            yield from file.batches(faults)
            return
        if isinstance(file, pa.Table):
            total, batches = len(file), file.to_batches(BATCH_ROWS)
        else:
            total, batches = file.metadata.num_rows, file.iter_batches(_rows_that_fit(file))
        for batch in batches:
            done += len(batch)
            yield batch, np.arange(done - len(batch), done) + 1, done / max(1, total)

    def _cells(self, name: str, raw: pa.Array) -> pa.Array:
        column = self.columns[name]
        if isinstance(raw, column.native):
            return raw
        spelled = SPELLED_EMPTY - {*column.literal} if column.optional else set()
        if isinstance(self._file, DelimitedFile) and self._file.header.quotes_text:
            spelled -= {"NA"}  # a bare one is null already
        text = pc.utf8_trim_whitespace(raw.cast(pa.string()))
        is_empty = pc.is_in(text, pa.array(["", "\\N", *spelled]))
        if (is_quotes := pc.equal(text, '""')).true_count:  # quoted and empty, after a space
            is_empty = pc.or_(is_empty, pc.and_(is_quotes, pc.starts_with(raw, " ")))
        return pc.if_else(is_empty, None, text) if is_empty.true_count else text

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


def _rows_that_fit(file: pyarrow.parquet.ParquetFile) -> int:
    size = sum(file.metadata.row_group(n).total_byte_size for n in range(file.num_row_groups))
    return max(1, min(BATCH_ROWS, BATCH_BYTES * file.metadata.num_rows // max(1, size)))

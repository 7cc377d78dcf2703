"""Streaming a CSV file as text columns, with the line on which each row starts.

Arrow splits it. DuckDB's reader drops the rows after an open quote in silence, and Polars's can
neither skip a bad row nor say where it is.
"""

import csv
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from matchdeck.importing.reading.faults import Faults, Lines

DELIMITERS = ",;\t|"
HEAD_BYTES = 1 << 16
HEAD_LINES = 50  # a header is looked for this far down
BLOCK_BYTES = 4 << 20  # also the longest row
MOST_OVERLONG = 1000
OVERLONG = "it has more fields than the header, so quote any text that holds a separator"


@dataclass(frozen=True)
class Header:
    line: int
    delimiter: str
    names: list[str]
    quotes_text: bool = False  # as R does, whose NA is then the word only if it is quoted


class DelimitedFile:
    def __init__(self, path: Path, encoding: str, known: Callable[[list[str]], int]) -> None:
        """The header is the line that holds the most `known` names, by any delimiter."""
        self.path, self.encoding = path, encoding
        self._position = 0  # in the file as stored, zipped or not
        with pa.OSFile(str(path)) as file:
            head = io.BytesIO(self._unzipped(file).read(HEAD_BYTES))
        # Only the header is needed here. The rows are decoded strictly, when they are read.
        lines = islice(io.TextIOWrapper(head, encoding, errors="replace"), HEAD_LINES)
        headers = [
            _header(number, line.lstrip("\ufeff"), delimiter)
            for number, line in enumerate(lines, 1)
            for delimiter in DELIMITERS
        ]
        self.header = max(headers, key=lambda h: known(h.names), default=Header(1, ",", []))

    def batches(self, faults: Faults) -> Iterator[tuple[pa.RecordBatch, Lines, float]]:
        """Rows, their lines, and the share of the file that has been read."""
        overlong: list[pyarrow.csv.InvalidRow] = []
        record = line = self.header.line + 1  # they drift apart where a value holds line breaks
        last_span, size = 1, self.path.stat().st_size
        with pa.OSFile(str(self.path)) as file:
            try:
                for batch in self._reader(file, overlong):
                    spans, was_read = _spans(batch, record, overlong)
                    lines = line + np.cumsum(spans) - spans
                    faults.add(lines[~was_read], OVERLONG)
                    record, line, last_span = record + len(spans), line + spans.sum(), spans[-1]
                    yield batch, lines[was_read], min(1, self._position / size)
            except pa.ArrowInvalid:
                if not overlong:
                    raise
        if overlong:
            where = f"from line {line + overlong[0].number - record} on, a quote is left open or"
            raise ValueError(f"{where} rows have more fields than the header")
        if last_span > 1:
            raise ValueError(f"a quote on line {line - last_span} is never closed")

    def _unzipped(self, file: pa.NativeFile) -> pa.NativeFile:
        is_gzip = file.read(2) == b"\x1f\x8b"
        file.seek(0)
        return pa.CompressedInputStream(file, "gzip") if is_gzip else file

    def _reader(
        self, file: pa.NativeFile, overlong: list[pyarrow.csv.InvalidRow]
    ) -> pyarrow.csv.CSVStreamingReader:
        def set_aside(row: pyarrow.csv.InvalidRow) -> str:
            overlong.append(row)
            return "skip" if len(overlong) < MOST_OVERLONG else "error"

        # Arrow lets an open quote swallow the rest of a file in silence. So the file is given
        # one more, empty, line: if the last row is anything else, that is what happened.
        ending, unfinished = iter([b"\n\n"]), b""

        def whole_lines(block: pa.Buffer) -> bytes:
            nonlocal unfinished
            self._position = file.tell()
            text = unfinished + (block.to_pybytes() or next(ending, b""))
            end = max(text.rfind(b"\n"), text.rfind(b"\r"), 0) or len(text)
            unfinished = text[end:]
            return _unpadded(text[:end], self.header.delimiter)

        text = pa.transcoding_input_stream(self._unzipped(file), self.encoding, "utf-8")
        names = [str(index) for index in range(len(self.header.names))]
        return pyarrow.csv.open_csv(
            pa.TransformInputStream(text, whole_lines),
            pyarrow.csv.ReadOptions(
                use_threads=False,
                block_size=BLOCK_BYTES,
                skip_rows=self.header.line,
                column_names=names,
            ),
            pyarrow.csv.ParseOptions(
                delimiter=self.header.delimiter,
                newlines_in_values=True,
                ignore_empty_lines=False,
                pad_short_rows=True,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                null_values=["NA"],
                strings_can_be_null=self.header.quotes_text,
                quoted_strings_can_be_null=False,
            ),
        )


def _header(number: int, line: str, delimiter: str) -> Header:
    names = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    return Header(number, delimiter, names, quotes_text=line.count('"') >= 2 * len(names))


def _unpadded(lines: bytes, delimiter: str) -> bytes:
    """Without the spaces before opening quotes, after which Arrow would take a quote as text.

    Within a quoted value quotes come in twos, so an odd number of them opens or closes one. Before
    a single closing quote, the spaces would be trimmed anyway.
    """
    if b' "' not in lines:
        return lines
    edge = re.escape(delimiter) + r"\r\n"
    padded = rf'([{edge}]) +(?="(?:[^"]|(?:"")+[^"{edge}]))'
    return re.sub(padded.encode(), rb"\1", lines)


def _spans(
    batch: pa.RecordBatch, first_record: int, overlong: list[pyarrow.csv.InvalidRow]
) -> tuple[Lines, NDArray[np.bool_]]:
    """The lines that each record takes, and whether it is a row of the batch.

    The others were set aside as overlong, and are now taken off that list.
    """
    spans = np.ones(len(batch), np.int64)
    for column in batch.columns:
        text = column.buffers()[2].to_pybytes()
        if b"\n" in text or b"\r" in text:
            spans += pc.count_substring_regex(column, r"\r\n?|\n").fill_null(0).to_numpy()
    places = [row.number - first_record - before for before, row in enumerate(overlong)]
    places = [place for place in places if place <= len(batch)]
    theirs = [len(overlong.pop(0).text.encode().splitlines()) for _ in places]
    return np.insert(spans, places, theirs), np.insert(np.ones(len(batch), bool), places, False)

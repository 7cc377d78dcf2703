"""A batch of rows being checked: whole columns at a time, with each fault tied to its line."""

import csv
import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from matchdeck.importing.faults import Faults, Lines

LONGEST_LIST = 20_000


class Rows:
    """Columns hold trimmed text, or timestamps if the file had them. An empty cell is null."""

    def __init__(self, columns: dict[str, pa.Array], lines: Lines, faults: Faults) -> None:
        self.columns, self.lines, self._faults = columns, lines, faults
        self._good = np.ones(len(lines), bool)

    def __getitem__(self, column: str) -> pa.Array:
        return self.columns[column]

    @property
    def passed(self) -> int:
        return int(self._good.sum())

    def reject(self, where: pa.Array, column: str, cause: str) -> None:
        """Mark rows as bad. A row is reported for its first fault only."""
        if where.true_count:
            bad = np.flatnonzero(self._good & np.asarray(where.fill_null(False)))
            self._good[bad] = False
            example = self[column].take(bad[:1]).cast(pa.string()).to_pylist()
            self._faults.add(self.lines[bad], f"{column} {cause}", *example)

    def parse(
        self, column: str, read: Callable[[Any], Any], to: pa.DataType, part: pa.Array = None
    ) -> pa.Array:
        """Call `read` once for each distinct value. Its ValueError says what is wrong."""
        encoded = pc.dictionary_encode(self[column] if part is None else part)
        results, refused = [], defaultdict(list)
        for index, value in enumerate(encoded.dictionary.to_pylist()):
            try:
                results.append(read(value))
            except ValueError as error:
                results.append(None)
                refused[str(error)].append(index)
        for cause, indexes in refused.items():
            self.reject(pc.is_in(encoded.indices, pa.array(indexes)), column, cause)
        return pa.array(results, to).take(encoded.indices)

    def number(self, column: str, low: float, high: float) -> pa.Array:
        try:
            numbers = pc.replace_substring(self[column], ",", ".").cast(pa.float64())
        except pa.ArrowInvalid:
            numbers = self.parse(column, _number, pa.float64())
        within = pc.and_(pc.greater_equal(numbers, low), pc.less_equal(numbers, high))
        self.reject(pc.invert(within), column, f"must be from {low} to {high}")
        return pc.if_else(within, numbers, None)

    def whole_number(self, column: str, low: int, high: int) -> pa.Array:
        numbers = self.number(column, low, high)
        has_thousands = pc.match_substring_regex(self[column], r",\d{3}$")
        is_odd = pc.or_(has_thousands, pc.not_equal(numbers, pc.floor(numbers)))
        self.reject(is_odd, column, f"must be a whole number from {low} to {high}")
        return numbers.cast(pa.int16(), safe=False)

    def text(self, column: str, longest: int) -> pa.Array:
        text = pc.utf8_normalize(self[column], "NFC")
        self.reject(pc.match_substring(text, "\0"), column, "cannot hold NUL")
        too_long = pc.greater(pc.utf8_length(text), longest)
        self.reject(too_long, column, f"is longer than {longest} characters")
        return text

    def good(self, **columns: pa.Array) -> pa.Table:
        """The columns, without the rows that were rejected."""
        return pa.table(columns).filter(self._good)


def _number(text: str) -> float:
    with suppress(ValueError):
        return float(unicodedata.normalize("NFKC", text).replace(",", ".").replace("\u2212", "-"))
    raise ValueError("is not a number")


def items(text: str) -> list[str]:
    """Those of a list: joined by `|`, or else by commas or semicolons, or written as an array."""
    if len(text) > LONGEST_LIST:
        raise ValueError(f"is longer than {LONGEST_LIST:,} characters")
    if text[0] + text[-1] not in ("[]", "{}"):
        parts = text.split("|") if "|" in text else re.split("[,;]", text)
    elif text.startswith('["'):
        try:
            parts = [str(part) for part in json.loads(text) if part is not None]
        except (ValueError, RecursionError):
            raise ValueError("is not a valid JSON array") from None
    else:  # as Postgres or Python prints one
        quote, inside = "'" if text.startswith("['") else '"', " ".join(text[1:-1].split())
        parts = next(csv.reader([inside], quotechar=quote, escapechar="\\", skipinitialspace=True))
    return [part for part in parts if part.strip()]


def plain(text: str) -> str:
    """One spelling for a keyword or a column's name: `Non-Binary` is `nonbinary`."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    return "".join(folded.replace("_", " ").replace("-", " ").split())


def keywords(spellings: Mapping[int, str], expected: str) -> Callable[[str], int]:
    """A reader for words that stand for codes. A code's spellings are joined by spaces."""
    codes = {word: int(code) for code, words in spellings.items() for word in words.split()}

    def read(text: str) -> int:
        word = text if text.lstrip("-").isdigit() else plain(text)  # -1 is not 1
        if word not in codes:
            raise ValueError(f"must be {expected}")
        return codes[word]

    return read

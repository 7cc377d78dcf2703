"""The sorts of column from which each kind of file is declared. Dates and lists are apart."""

import unicodedata
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar

import pyarrow as pa
import pyarrow.compute as pc

from matchdeck.importing.reading.rows import Column, Rows
from serving.auth.subjects import MAX_SUBJECT, is_subject

Code = TypeVar("Code")

YES, NO = "true t yes y 1", "false f no n 0"
SAID_BY_PEOPLE = ("None", "N/A", "n/a", "nil")  # in their own text, these are not empty cells


def optional(column: Column, empty: object = None) -> Column:
    return replace(column, optional=True, empty=empty)


def parsed(read: Callable[[str], Any], to: pa.DataType) -> Column:
    """`read` takes one cell, and raises a ValueError that says what is wrong with it."""
    return Column(lambda rows, name: rows.parse(name, read, to))


def text(longest: int, clean: Callable[[str], str] | None = None) -> Column:
    def read(rows: Rows, name: str) -> pa.Array:
        cells = pc.utf8_normalize(rows[name], "NFC") if clean else rows[name]
        rows.reject(pc.match_substring(cells, "\0"), name, "cannot hold NUL")
        too_long = pc.greater(pc.utf8_length(cells), longest)
        rows.reject(too_long, name, f"is longer than {longest} characters")
        return rows.parse(name, clean, pa.string(), cells) if clean else cells

    return Column(read, literal=SAID_BY_PEOPLE)


def number(low: float, high: float) -> Column:
    def read(rows: Rows, name: str) -> pa.Array:
        try:
            numbers = pc.replace_substring(rows[name], ",", ".").cast(pa.float64())
        except pa.ArrowInvalid:
            numbers = rows.parse(name, _number, pa.float64())
        within = pc.and_(pc.greater_equal(numbers, low), pc.less_equal(numbers, high))
        rows.reject(pc.invert(within), name, f"must be from {low:.13g} to {high:.13g}")
        if high >= 1000:
            is_unclear = pc.match_substring_regex(rows[name], r"^-?[1-9]\d?\d?,\d{3}$")
            rows.reject(is_unclear, name, "has a comma that may mark thousands, so leave it out")
        return pc.if_else(within, numbers, None)

    return Column(read)


def whole_number(low: int, high: int) -> Column:
    def read(rows: Rows, name: str) -> pa.Array:
        numbers = number(low, high).read(rows, name)
        has_thousands = pc.match_substring_regex(rows[name], r",\d{3}$")
        is_odd = pc.or_(has_thousands, pc.not_equal(numbers, pc.floor(numbers)))
        rows.reject(is_odd, name, f"must be a whole number from {low} to {high}")
        return numbers.cast(pa.int16(), safe=False)

    return Column(read)


def plain(word: str) -> str:
    """One spelling for a keyword or a column's name: `Non-Binary` is `nonbinary`."""
    folded = unicodedata.normalize("NFKC", word).casefold()
    return "".join(folded.replace("_", " ").replace("-", " ").split())


def keywords(spellings: Mapping[Code, str], expected: str) -> Callable[[str], Code]:
    """A reader for words that stand for codes. A code's spellings are joined by spaces."""
    codes = {word: code for code, words in spellings.items() for word in words.split()}

    def read(cell: str) -> Code:
        digits = cell.replace("\N{MINUS SIGN}", "-").removesuffix(".0")  # as pandas writes 1
        word = digits if digits.lstrip("-").isdigit() else plain(cell)  # -1 is not 1
        if word not in codes:
            raise ValueError(f"must be {expected}")
        return codes[word]

    return read


def _number(cell: str) -> float:
    with suppress(ValueError):
        digits = unicodedata.normalize("NFKC", cell).replace("\N{MINUS SIGN}", "-")
        return float(digits.replace(",", "."))
    raise ValueError("is not a number")


def _subject(cell: str) -> str:
    if not is_subject(cell):
        raise ValueError(f"must be at most {MAX_SUBJECT} printable characters")
    return cell


FLAG = parsed(keywords({True: YES, False: NO}, "true or false"), pa.bool_())
SUBJECT = parsed(_subject, pa.string())

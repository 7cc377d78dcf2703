"""Lists in one cell, as people type them and as programs print them."""

import ast
import json
import re
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from matchdeck.importing.reading.rows import Column, Rows

LISTS = (pa.ListArray, pa.LargeListArray, pa.FixedSizeListArray)
LONGEST_LIST = 20_000
NO_ITEM = {"NULL", "null", "None", "NA", "<NA>", "nan", "NaN"}

# The items of a list as JSON, Postgres, Python, NumPy, pandas, Spark or R prints it.
PRINTED = re.compile(
    r"""(?:\w*[aA]rray|Index|(?:frozen)?set|list) \( [\[{] (.*) [\]}] (?:,\s*dtype=.*)? \)
    | \[ (.*) \] | \{ (.*) \} | (?:c|list|set|WrappedArray) \( (.*) \)
    | \( (|['"].*) \) | (?:character|logical) \(0\) ()""",
    re.VERBOSE | re.DOTALL,
)
_ITEM = re.compile(
    r"""(?:np\.str_\(|u)? (?P<quoted> "(?:\\.|[^"\\])*" | '(?:\\.|[^'\\])*' ) \)? (?=[\s,]|$)
    | (?:None|nan|\.\.\.) (?=\s+['"])  # between the items of an array, where NumPy puts no commas
    | [^\s,][^,]*""",
    re.VERBOSE | re.DOTALL,
)
_AROUND_NUMBERS = r"(?:np\.float\d+|array|tensor|c)\(|,\s*dtype=[\w.]+|[\[\]{}()]"
_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"


def listed(read: Callable[[list[str]], Any], to: pa.DataType) -> Column:
    """`read` takes the items of one cell, and raises a ValueError that says what is wrong."""

    def read_column(rows: Rows, name: str) -> pa.Array:
        cells = rows[name]
        if isinstance(cells, LISTS):
            lists = cells.to_pylist()
            printed = [None if each is None else json.dumps(each, default=str) for each in lists]
            cells = pa.array(printed, pa.string())
        return rows.parse(name, lambda cell: read(items(cell)), to, cells)

    return Column(read_column, native=LISTS)


def items(cell: str) -> list[str]:
    """Those of a printed list, or else those joined by `|`, or else by commas or semicolons."""
    if len(cell) > LONGEST_LIST:
        raise ValueError(f"is longer than {LONGEST_LIST:,} characters")
    if printed := PRINTED.fullmatch(cell):
        inside = "".join(printed.groups(""))
        is_barred = "|" in inside and not re.search("""['",]""", inside)
        parts = inside.split("|") if is_barred else list(map(_item, _ITEM.finditer(inside)))
    else:
        parts = cell.split("|") if "|" in cell else re.split("[,;]", cell)
    return [part.strip() for part in parts if part.strip()]


def _item(found: re.Match[str]) -> str:
    if found["quoted"]:
        return _unquoted(found["quoted"])
    bare = found[0].strip()
    if bare == "...":
        raise ValueError("was cut short when it was printed")
    if bare[0] in '"[{':
        raise ValueError("is not a plain list")
    return "" if bare in NO_ITEM else bare


def _unquoted(quoted: str) -> str:
    for decode in (json.JSONDecoder(strict=False).decode, ast.literal_eval):
        with suppress(ValueError, SyntaxError), warnings.catch_warnings(action="ignore"):
            return decode(quoted).encode().decode()  # which refuses half of a surrogate pair
    raise ValueError("has an item that cannot be read")


def numbers(rows: Rows, name: str) -> pa.Array:
    """Lists of finite float32s. Arrow splits them, as a file can hold a billion."""
    lists = rows[name]
    if not isinstance(lists, LISTS):
        rows.reject(pc.match_substring(lists, "..."), name, "was cut short when it was printed")
        bare = pc.replace_substring_regex(lists, _AROUND_NUMBERS, "")
        has_decimal_commas = pc.match_substring_regex(bare, r"[;|]|^[^.,]*,\d+\s")
        pointed = pc.if_else(has_decimal_commas, pc.replace_substring(bare, ",", "."), bare)
        has_gap = pc.match_substring_regex(pointed, r"[,;|]\s*[,;|]")
        rows.reject(has_gap, name, "has a number missing")
        for separator in ",;|":
            pointed = pc.replace_substring(pointed, separator, " ")
        lists = pc.ascii_split_whitespace(pc.utf8_trim_whitespace(pointed))
    values = lists.flatten()
    try:
        values = values.cast(pa.float32(), safe=False)
    except pa.ArrowException:
        is_number = pc.match_substring_regex(values := values.cast(pa.string()), _NUMBER)
        values = pc.if_else(is_number, values, None).cast(pa.float32())
    lengths = np.asarray(pc.list_value_length(lists).fill_null(0))
    is_odd = np.zeros(len(lists), bool)
    is_odd[np.repeat(np.arange(len(lists)), lengths)[~np.isfinite(np.asarray(values))]] = True
    rows.reject(pa.array(is_odd), name, "must be a list of finite numbers")
    return pa.ListArray.from_arrays(np.cumulative_sum(lengths, include_initial=True), values)

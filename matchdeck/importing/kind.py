"""What a kind of file declares: its columns, which rows belong together, and how to store them."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

import pyarrow as pa

from matchdeck.importing.reading.rows import Column, Rows
from matchdeck.importing.writing.target import Target

Values = dict[str, pa.Array]
Tally = Counter[str]  # rows, by what became of them: one of these three, or a reason in words
ADDED, UPDATED, UNCHANGED = "added", "updated", "unchanged"
ERASED, BANNED, REPEATED = "left out as erased", "left out as banned", "left out as repeats"


@dataclass(frozen=True)
class Kind:
    columns: Mapping[str, Column]

    # Rows are written in order of `key`, and those that share it come together, by `order` (SQL).
    key: tuple[str, ...]
    # Stores some rows, inside a transaction, and accounts for each of them.
    write: Callable[[Target, pa.Table], Tally]
    order: str = "line"
    # Of rows that share a key: all are kept; the first is; or they must all say the same.
    keep: Literal["all", "first", "same"] = "first"
    superseded: str = REPEATED  # why a row that differs from the first is left out

    # Columns of subjects who must have profiles. They reach `write` as ids.
    people: tuple[str, ...] = ()
    may_be_gone: str | None = None  # one of them, whose rows stay if they were erased
    # Checks that span columns. Returns the columns to add or replace, and None for any to drop.
    derive: Callable[[Target, Rows, Values], Values] = lambda target, rows, values: {}
    # What to tell the operator about a column such as `status`, if ignoring one could expose rows.
    if_hidden: str | None = None

    # Slow work on the rows that `write` is about to get, outside any transaction.
    prepare: Callable[[Target, pa.Table], pa.Table] = lambda target, rows: rows
    # Runs once all is written, and returns how many matches it made, if it can make any.
    finish: Callable[[Target], int | None] = lambda target: None
    tables: tuple[str, ...] = ()  # to analyse afterwards

    rows_per_check: int = 100_000
    rows_per_transaction: int = 1000  # few, where it holds profiles against edits
    writers: int = 1

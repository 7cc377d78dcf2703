"""Matches, open or closed. They need no swipes, and make up none."""

import pyarrow as pa
import pyarrow.compute as pc

from infra.store.postgres import load_queries
from matchdeck.importing.kind import Kind, Tally, Values
from matchdeck.importing.reading.columns import SUBJECT, optional
from matchdeck.importing.reading.dates import MOMENT
from matchdeck.importing.reading.rows import Rows
from matchdeck.importing.writing.target import Target

SQL = load_queries(__file__, "matches.sql")
COLUMNS = {"one": SUBJECT, "other": SUBJECT, "matched_at": MOMENT, "closed_at": optional(MOMENT)}


def _derive(_: Target, rows: Rows, values: Values) -> Values:
    is_backwards = pc.less(values["closed_at"], values["matched_at"])
    rows.reject(is_backwards, "closed_at", "is before matched_at")
    people = values["one"], values["other"]
    return {"one": pc.min_element_wise(*people), "other": pc.max_element_wise(*people)}


def write(target: Target, matches: pa.Table) -> Tally:
    """`one` is the lower id, and the rows are in order."""
    return target.tally(SQL["store"], **matches.to_pydict())


KIND = Kind(
    columns=COLUMNS,
    people=("one", "other"),
    derive=_derive,
    if_hidden="If it says when a match ended, pass --map '{column}=closed_at'. If it does not",
    key=("one", "other"),
    order="coalesce(closed_at, matched_at) DESC, closed_at NULLS LAST, matched_at",
    superseded="left out for a later row of the same pair",
    write=write,
    rows_per_transaction=500,
    tables=("pairs", "inbox"),
)

"""Blocks and bans. Both belong to subjects, so they hold for an account that is made later."""

from collections import Counter
from functools import partial

import pyarrow as pa

from infra.store.postgres import load_queries
from infra.text import paragraphs
from matchdeck.importing.kind import ADDED, UNCHANGED, Kind, Tally
from matchdeck.importing.reading.columns import SUBJECT, optional, text
from matchdeck.importing.reading.dates import MOMENT
from matchdeck.importing.writing.target import Target

SQL = load_queries(__file__, "safety.sql")
MAX_REASON = 1000
LIFTED = "left out as lifted here since"


def _write(query: str, target: Target, rows: pa.Table) -> Tally:
    ((added, lifted),) = target.db.execute(SQL[query], rows.to_pydict(), prepare=False)
    return Counter({ADDED: added, LIFTED: lifted, UNCHANGED: len(rows) - added - lifted})


BLOCKS = Kind(
    columns={"blocker": SUBJECT, "blocked": SUBJECT, "blocked_at": optional(MOMENT)},
    people=("blocker", "blocked"),
    may_be_gone="blocked",  # they may sign up again
    derive=lambda target, rows, values: {"one": rows["blocker"], "other": rows["blocked"]},
    key=("one", "other"),
    order="blocked_at NULLS LAST",
    write=partial(_write, "add_blocks"),
    tables=("subject_blocks", "blocks"),
)
BANS = Kind(
    columns={"subject": SUBJECT, "reason": optional(text(MAX_REASON, paragraphs))},
    key=("subject",),
    order="reason IS NULL, line DESC",
    write=partial(_write, "add_bans"),
    rows_per_transaction=200,
    tables=("sanctions",),
)

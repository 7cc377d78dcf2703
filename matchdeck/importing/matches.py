"""Matches, from a file or from mutual likes. Those of a file need no swipes, and make up none."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from infra.store.matching import make_missing_matches
from infra.store.postgres import load_queries
from matchdeck.importing.kind import ADDED, UNCHANGED, Kind, Tally, Values
from matchdeck.importing.reading.columns import SUBJECT, optional
from matchdeck.importing.reading.dates import MOMENT
from matchdeck.importing.reading.rows import Rows
from matchdeck.importing.writing.loading import write_all
from matchdeck.importing.writing.target import Target
from matchdeck.progress import progress

SQL = load_queries(__file__, "matches.sql")
LIVE = "liked here"
COLUMNS = {"one": SUBJECT, "other": SUBJECT, "matched_at": MOMENT, "closed_at": optional(MOMENT)}


def _derive(_: Target, rows: Rows, values: Values) -> Values:
    is_backwards = pc.less(values["closed_at"], values["matched_at"])
    rows.reject(is_backwards, "closed_at", "is before matched_at")
    people = values["one"], values["other"]
    return {"one": pc.min_element_wise(*people), "other": pc.max_element_wise(*people)}


def _write(target: Target, matches: pa.Table) -> Tally:
    columns = matches.to_pydict()
    target.execute(SQL["lock"], **columns)
    return target.tally(SQL["store"], **columns)


def from_likes(target: Target) -> int:
    """Match the mutual likes of everyone whom a file named. Returns how many matches are new."""
    with progress("Finding matches"):
        mutual = np.array(target.swipes.mutual_likes_of(target.subjects.people()), np.int64)
        one, other = np.unique(np.sort(mutual.reshape(-1, 2)), axis=0).T
    pairs = pa.table({"one": one, "other": other})
    size = KIND.rows_per_transaction
    parts = (pairs[start : start + size] for start in range(0, len(pairs), size))
    matching = replace(KIND, keep="all", write=_write_history)
    tally = write_all(matching, target, parts, len(pairs), "Making matches")
    if tally[LIVE]:
        return tally[ADDED] + target.swipes.run(make_missing_matches, mutual.tolist())
    return tally[ADDED]


def _write_history(target: Target, pairs: pa.Table) -> Tally:
    """Two imported likes were a match in the old app, if only until a block or a ban closed it.

    Where one was made here, the match is news, and is left to the usual upsert.
    """
    unmatched = target.db.execute(SQL["lock"], pairs.to_pydict(), prepare=False).fetchall()
    standing = target.swipes.standing([*unmatched, *(pair[::-1] for pair in unmatched)])
    history = []
    for pair in unmatched:
        likes = standing.get(pair), standing.get(pair[::-1])
        if all(like and like.is_like and like.imported for like in likes):
            history.append((*pair, max(like.swiped_at for like in likes), None))
    columns = {name: [row[place] for row in history] for place, name in enumerate(COLUMNS)}
    others = Counter({LIVE: len(unmatched) - len(history), UNCHANGED: len(pairs) - len(unmatched)})
    return target.tally(SQL["store"], **columns) + others


KIND = Kind(
    columns=COLUMNS,
    people=("one", "other"),
    derive=_derive,
    if_hidden="If it says when a match ended, pass --map '{column}=closed_at'. If it does not",
    key=("one", "other"),
    order="coalesce(closed_at, matched_at) DESC, closed_at NULLS LAST, matched_at",
    superseded="left out for a later row of the same pair",
    write=_write,
    rows_per_transaction=500,
    writers=2,
    tables=("pairs", "inbox"),
)

"""Importing swipes: check every row, write in key order, then turn mutual likes into matches."""

from pathlib import Path
from tempfile import TemporaryFile

import numpy as np
import psycopg
import pyarrow as pa
import pyarrow.compute as pc

from features.vocabulary import Decision
from infra.store.postgres import Connection, load_queries
from matchdeck.importing.dates import DateColumn
from matchdeck.importing.outcome import Outcome
from matchdeck.importing.rows import Rows, keywords
from matchdeck.importing.source import DEFAULTS, Columns, Options, Source
from matchdeck.importing.spool import SWIPE, Spool, Swipes
from matchdeck.importing.subjects import ERASED, Subjects
from matchdeck.progress import progress

SQL = load_queries(__file__)
ROWS_PER_TRANSACTION = 100_000
MATCHES_PER_TRANSACTION = 250  # it holds their profiles against edits
POSTGRES_EPOCH_US = 946_684_800_000_000

COLUMNS = Columns(required=("swiper", "target", "decision", "swiped_at"))
DECISIONS: dict[int, str] = {
    Decision.PASS: "pass passed left swipeleft no n nope dislike disliked false 0 -1",
    Decision.LIKE: "like liked right swiperight yes y true 1",
    Decision.SUPER: "super superlike superliked up",
}
_decision = keywords(DECISIONS, "like, pass or super")


def import_swipes(db: Connection, file: Path | pa.Table, options: Options = DEFAULTS) -> Outcome:
    """Add the swipes that are not stored yet. It is safe beside live traffic, and to repeat."""
    source, subjects = Source(file, COLUMNS, options), Subjects(db)
    outcome, times = Outcome(source), DateColumn(source, "swiped_at")
    with TemporaryFile() as scratch:
        spool = Spool(scratch)
        for rows in source.read():
            spool.add(_clean(rows, subjects, times))
        source.accept()
        outcome.departed = source.good - spool.count
        with progress("Writing swipes", total=spool.count) as show:
            done = 0
            for swipes in spool.parts(ROWS_PER_TRANSACTION):
                outcome.added += _write(db, _binary(swipes))
                show(done := done + len(swipes))
    people = subjects.people()
    _sweep(db, people)
    with progress("Finding matches"):
        db.execute("ANALYZE swipes")
        outcome.matches = _match(db, people)
        db.execute("ANALYZE pairs, inbox")
    return outcome


def _clean(rows: Rows, subjects: Subjects, times: DateColumn) -> Swipes:
    people = {column: subjects.ids(rows[column]) for column in ("swiper", "target")}
    for column, ids in people.items():
        rows.reject(ids.is_null(), column, "has no profile, so import theirs first")
    rows.reject(pc.equal(rows["swiper"], rows["target"]), "target", "is the swiper")
    good = rows.good(
        **people,
        swiped_at=times.moments(rows).cast(pa.int64()),
        decision=rows.parse("decision", _decision, pa.int16()),
    )
    swipes = np.rec.fromarrays([column.to_numpy() for column in good.columns], dtype=SWIPE)
    return swipes.compress((swipes["swiper"] != ERASED) & (swipes["target"] != ERASED))


def _binary(swipes: Swipes) -> bytes:
    """COPY's binary format: each row is a count of fields, then each field after its length."""
    fields = {name: swipes[name] for name in ("swiper", "target", "swiped_at", "decision")}
    fields["swiped_at"] = fields["swiped_at"] - POSTGRES_EPOCH_US
    fields["imported"] = np.ones(len(swipes), bool)
    columns = [np.full(len(swipes), len(fields), ">i2")]
    for values in fields.values():
        columns.append(np.full(len(swipes), values.itemsize, ">i4"))
        columns.append(values.astype(values.dtype.newbyteorder(">")))
    return b"PGCOPY\n\xff\r\n\0" + bytes(8) + np.rec.fromarrays(columns).tobytes() + b"\xff\xff"


def _write(db: Connection, data: bytes) -> int:
    """Straight into the table if none is stored yet, which is the usual case and twice as fast."""
    with db.cursor() as cursor:
        try:
            with cursor.copy(SQL["copy_swipes"]) as copy:
                copy.write(data)
            return cursor.rowcount
        except (psycopg.errors.UniqueViolation, psycopg.errors.DeadlockDetected):
            with db.transaction():
                cursor.execute(SQL["stage_swipes"], prepare=False)
                with cursor.copy(SQL["copy_staged_swipes"]) as copy:
                    copy.write(data)
                return cursor.execute(SQL["add_staged_swipes"], prepare=False).rowcount


def _sweep(db: Connection, people: list[int]) -> None:
    """Someone may have been erased while their swipes were still being written."""
    if erased := [person for (person,) in db.execute(SQL["erased_among"], {"people": people})]:
        db.execute(SQL["sweep_swipes"], {"people": erased})


def _match(db: Connection, people: list[int]) -> int:
    made = 0
    with db.cursor("mutual_likes", withhold=True) as mutual:
        mutual.execute(SQL["mutual_likes"], {"people": people})
        while pairs := mutual.fetchmany(MATCHES_PER_TRANSACTION):
            lows, highs = map(list, zip(*pairs, strict=True))
            made += db.execute(SQL["match"], {"lows": lows, "highs": highs}).fetchall()[0][0]
    return made

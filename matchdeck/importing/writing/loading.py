"""Importing one file of any kind: check every row, sort, then write in short transactions.

It is safe beside live traffic, and to repeat. What an interrupted import wrote stays, and the next
one finishes it.
"""

from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event, Lock

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from psycopg.conninfo import make_conninfo

from infra.settings import Settings, load_settings
from infra.store.postgres import Connection, load_queries
from matchdeck.importing import subjects
from matchdeck.importing.kind import BANNED, ERASED, REPEATED, Kind, Tally
from matchdeck.importing.reading.header import may_hide
from matchdeck.importing.reading.rows import Rows
from matchdeck.importing.reading.source import Options, Source
from matchdeck.importing.writing.sorter import Sorter, differ_from_previous, open_sorter
from matchdeck.importing.writing.target import Target
from matchdeck.progress import progress
from serving.privacy import erasure
from serving.stats import totals

SQL = load_queries(__file__, "loading.sql")


@dataclass
class Outcome:
    """Each row is in `rows` once, or else among the source's faults."""

    source: Source
    rows: Tally = field(default_factory=Counter)
    matches: int | None = None


def is_demo(db: Connection) -> bool:
    return bool(db.execute(SQL["is_demo"]).rowcount)


def open_source(kind: Kind, file: Path | pa.Table, options: Options) -> Source:
    """It reads only the header, and refuses a file that cannot be imported with it."""
    source = Source(file, kind.columns, options)
    if kind.if_hidden and (risky := may_hide(source.ignored)):
        raise source.refusal(
            f"its column {risky[0]!r} would be ignored, and may mark rows that must not be shown."
            f" {kind.if_hidden.format(column=risky[0])}, pass --drop {risky[0]!r}"
        )
    return source


def load(kind: Kind, source: Source, db: Connection, settings: Settings) -> Outcome:
    outcome = Outcome(source)
    with Target(db, settings, subjects.Subjects(db)) as target:
        with open_sorter(kind.key) as sorter:
            for rows in source.read(kind.rows_per_check):
                sorter.add(_checked(kind, target, rows, outcome.rows))
            if kind.keep == "same":
                _reject_contradictions(kind, sorter, source)
            source.accept()
            parts = sorter.parts(kind.order, kind.rows_per_transaction)
            outcome.rows += write_all(kind, target, parts, sorter.count, f"Writing {source.name}")
        if gone := target.subjects.gone(db):  # their erasure may have run during a write
            erasure.sweep(db, settings, gone)
            target.swipes.erase_received(gone)
        outcome.matches = kind.finish(target)
    totals.fold(db)
    db.execute(SQL["analyse"].format(tables=", ".join(kind.tables)))
    return outcome


def load_here(kind: Kind, db: Connection, file: Path | pa.Table, options: Options) -> Outcome:
    """Into the installation that this connection belongs to, for code that has no settings."""
    url = make_conninfo(db.info.dsn, password=db.info.password)
    settings = load_settings().model_copy(update={"postgres_url": url})
    return load(kind, open_source(kind, file, options), db, settings)


def _checked(kind: Kind, target: Target, rows: Rows, tally: Tally) -> pa.Table:
    """The good rows. Those about people who are gone go to the tally."""
    values = {name: target.subjects.ids(rows[name]) for name in kind.people}
    for name in _present(kind):
        for code, reason in ((subjects.ERASED, ERASED), (subjects.BANNED, BANNED)):
            tally[reason] += len(rows.set_aside(pc.equal(values[name], code)))
    for name, ids in values.items():
        rows.reject(ids.is_null(), name, "has no profile, so import theirs first")
    if len(kind.people) == 2:
        one, other = kind.people
        rows.reject(pc.equal(rows[one], rows[other]), other, f"is the {one}")
    values |= {name: rows.values(name) for name in kind.columns if name not in values}
    values |= kind.derive(target, rows, values)
    kept = {name: column for name, column in values.items() if column is not None}
    return pa.table({"line": rows.lines, **kept}).filter(rows.good)


def _present(kind: Kind) -> list[str]:
    return [name for name in kind.people if name != kind.may_be_gone]


def _reject_contradictions(kind: Kind, sorter: Sorter, source: Source) -> None:
    if len(found := sorter.take_contradictions()):
        (name,) = kind.key
        cause = f"{kind.people[0] if kind.people else name} came earlier, with other values"
        example = None if kind.people else found[name][0].as_py()
        source.faults.add(found["line"].to_numpy(), cause, example)


def write_all(
    kind: Kind, target: Target, parts: Iterator[pa.Table], total: int, description: str
) -> Tally:
    """This thread writes, and others help it if there is much to write."""
    helpers = kind.writers - 1 if total > kind.rows_per_transaction else 0
    tally: Tally = Counter()
    turn, is_over = Lock(), Event()

    def taken() -> Iterator[pa.Table]:
        while not is_over.is_set():
            with turn:
                part = next(parts, None)
            if part is None:
                return
            yield part

    def work(own: Target) -> None:
        try:
            for part in taken():
                written = _write(kind, own, part)
                with turn:
                    tally.update(written)
                    show(tally.total())
        finally:
            is_over.set()

    def help_out() -> None:
        with target.another() as own:
            work(own)

    with progress(description, total) as show, ThreadPoolExecutor() as threads:
        helping = [threads.submit(help_out) for _ in range(helpers)]
        work(target)
        for helper in helping:
            helper.result()
    return tally


def _write(kind: Kind, target: Target, rows: pa.Table) -> Tally:
    tally: Tally = Counter()
    if kind.keep != "all" and not (is_first := differ_from_previous(rows, kind.key)).all():
        said = [name for name in rows.column_names if name != "line"]
        is_new = differ_from_previous(rows, said)
        tally[REPEATED] += int(np.sum(~is_new))
        tally[kind.superseded] += int(np.sum(is_new & ~is_first))
        rows = rows.filter(is_first)
    rows = kind.prepare(target, rows)
    with target.db.transaction():
        # An erasure is not final until the transactions from before it have ended. So whoever
        # is deleted after this check is swept again after this commit, even if we are killed.
        target.execute(SQL["begin"])
        gone = pa.array(target.subjects.gone(target.db) if kind.people else [], pa.int64())
        for name in _present(kind) if gone else ():
            is_gone = pc.is_in(rows[name], gone)
            tally[ERASED] += pc.sum(is_gone, min_count=0).as_py()
            rows = rows.filter(pc.invert(is_gone))
        return tally + kind.write(target, rows) if len(rows) else tally

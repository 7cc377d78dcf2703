"""The record of each run of a job, in `job_runs`."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import psycopg
from psycopg.types.json import Jsonb

from infra.errors import MatchdeckError
from infra.settings import Settings
from infra.store.leases import leased
from infra.store.postgres import Connection, connect, load_queries

SQL = load_queries(__file__, "runs.sql")


@dataclass
class Run:
    id: int
    as_of: datetime  # when the last ingest began; for an ingest, now
    inputs: dict[str, int] = field(default_factory=dict)  # the version of each table that it read
    counts: dict[str, Any] = field(default_factory=dict)


@contextmanager
def recorded_run(
    settings: Settings,
    job: str,
    writes: Iterable[str] = (),
    stop: Callable[[], None] = lambda: None,
) -> Iterator[Run]:
    """Wait to be this job's one run and these tables' one writer, and record how the block ends.

    `stop` ends the work if those leases are lost.
    """
    leases = [f"job {job}", *sorted(f"table {table}" for table in writes)]
    with leased(settings, leases, stop=stop) as lease:
        with connect(settings) as db:
            run = Run(*db.execute(SQL["start"], {"job": job}).fetchall()[0])
        try:
            try:
                yield run
            finally:
                lease.check()
        except BaseException as error:
            with suppress(MatchdeckError, psycopg.OperationalError):  # or the next run marks it
                _finish(settings, run, "failed", reason(error))
            raise
        _finish(settings, run, "succeeded", None)


def last_counts(db: Connection, job: str) -> dict[str, Any]:
    """The counts of a job's last run that succeeded."""
    row = db.execute(SQL["last_counts"], {"job": job}).fetchone()
    return row[0] if row else {}


def reason(error: BaseException) -> str:
    """One line: the end of a Python worker's traceback if there is one, or else the beginning."""
    *_, traceback = str(error).partition("Traceback (most recent call last):")
    if ends := [line for line in traceback.splitlines() if line[:1].strip()]:
        return ends[0][:500]
    return " ".join(str(error).split("\n")[:2]).strip()[:500] or type(error).__name__


def _finish(settings: Settings, run: Run, state: str, error: str | None) -> None:
    record = {"inputs": Jsonb(run.inputs), "counts": Jsonb(run.counts)}
    with connect(settings) as db:
        db.execute(SQL["finish"], vars(run) | record | {"state": state, "error": error})

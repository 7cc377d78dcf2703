"""What a job is given, and the record and leases that each run takes."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any

import psycopg
from psycopg.types.json import Jsonb
from pyspark.sql import SparkSession

from infra.errors import MatchdeckError
from infra.settings import Settings
from infra.store.postgres import Connection, connect, load_queries
from spark_jobs.core.lake import Commit, Lake, Table

SQL = load_queries(__file__, "job.sql")


@dataclass(frozen=True)
class Options:
    days: tuple[date, date] | None = None  # a backfill's first and last day
    force: bool = False  # load decks that fail the comparison with the last run


@dataclass
class Job:
    settings: Settings
    spark: SparkSession
    db: Connection  # holds the leases
    lake: Lake
    options: Options
    as_of: datetime  # when the last ingest began; for an ingest, now
    counts: dict[str, Any] = field(default_factory=dict)  # JSON, kept with the run's record

    @property
    def days(self) -> tuple[date, date] | None:
        return self.options.days

    def output_of(self, earlier_job: str, table: Table) -> Commit:
        """An earlier stage's last commit. This run carries on from its `as_of`."""
        commit = self.lake.last_commit(table)
        if (
            commit is None or not commit.metadata
        ):  # an erasure empties the stages, and their metadata
            raise MatchdeckError(f"Run `matchdeck run {earlier_job}` first.")
        self.as_of = datetime.fromisoformat(commit.metadata["as_of"])
        return commit

    def last_counts(self, name: str) -> dict[str, Any]:
        """The counts of a job's last run that succeeded."""
        row = self.db.execute(SQL["last_counts"], {"job": name}).fetchone()
        return row[0] if row else {}


@contextmanager
def lake_lease(settings: Settings, *, alone: bool) -> Iterator[None]:
    """Held through a sequence of jobs, so that `maintain` never removes files from under one."""
    with connect(settings) as db:
        db.execute(SQL["lease" if alone else "shared_lease"], {"name": "lake"})
        yield


@contextmanager
def start_job(
    name: str, settings: Settings, spark: SparkSession, writes: Iterable[Table], options: Options
) -> Iterator[Job]:
    """Wait to be the one writer of these tables, and record how the run ends."""
    with connect(settings) as db:
        # Locks of the connection, so Postgres frees them when their holder dies.
        for lease in [f"job {name}", *sorted(f"table {table.name}" for table in writes)]:
            db.execute(SQL["lease"], {"name": lease})
        ((run, as_of),) = db.execute(SQL["start"], {"job": name}).fetchall()
        job = Job(settings, spark, db, Lake(spark, settings), options, as_of)
        try:
            yield job
        except BaseException as error:
            try:
                _finish(job, run, "failed", reason(error))
            except psycopg.OperationalError:
                raise error from None  # the next run marks this one as abandoned
            raise
        _finish(job, run, "succeeded", None)


def reason(error: BaseException) -> str:
    """One line: the end of a Python worker's traceback if there is one, or else the beginning."""
    *_, traceback = str(error).partition("Traceback (most recent call last):")
    if ends := [line for line in traceback.splitlines() if line[:1].strip()]:
        return ends[0][:500]
    return " ".join(str(error).split("\n")[:2]).strip()[:500] or type(error).__name__


def _finish(job: Job, run: int, state: str, error: str | None) -> None:
    record = {"inputs": Jsonb(job.lake.versions_read), "counts": Jsonb(job.counts)}
    job.db.execute(
        SQL["finish"], {"id": run, "state": state, "as_of": job.as_of, "error": error, **record}
    )

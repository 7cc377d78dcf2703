"""What a Spark job is given."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import date, datetime
from pathlib import Path
from typing import Any

from py4j.protocol import Py4JError
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from infra.errors import MatchdeckError
from infra.settings import Settings
from infra.store import runs
from infra.store.postgres import Connection, connect
from models.scoring.model import Model
from spark_jobs.core.lake import Commit, Lake, Table


@dataclass(frozen=True)
class Options:
    days: tuple[date, date] | None = None  # a backfill's first and last day
    force: bool = False  # load decks that fail the comparison with the last run
    export_to: Path | None = None  # `train` writes its swipes here, and trains nothing
    imported: Model | None = None  # `train` judges this in place of a model of its own


@dataclass
class Job:
    settings: Settings
    spark: SparkSession
    db: Connection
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
        if commit is None or not commit.metadata:  # an erasure empties the stages
            raise MatchdeckError(f"Run `matchdeck run {earlier_job}` first.")
        self.as_of = datetime.fromisoformat(commit.metadata["as_of"])
        return commit

    def last_counts(self, name: str) -> dict[str, Any]:
        """The counts of a job's last run that succeeded."""
        return runs.last_counts(self.db, name)


@contextmanager
def start_job(
    name: str, settings: Settings, spark: SparkSession, writes: Iterable[Table], options: Options
) -> Iterator[Job]:
    """Wait to be the one writer of these tables, and record how the run ends."""
    tables = [table.name for table in writes]
    with runs.recorded_run(settings, name, tables, stop_spark) as run, connect(settings) as db:
        job = Job(settings, spark, db, Lake(spark, settings), options, run.as_of, run.counts)
        try:
            yield job
        finally:
            run.as_of, run.inputs = job.as_of, job.lake.versions_read


def stop_spark() -> None:
    """End all of Spark's work, from any thread: without its leases, a job must write no more."""
    with suppress(PySparkException, Py4JError):  # it has stopped, or has yet to start
        SparkSession.active().stop()

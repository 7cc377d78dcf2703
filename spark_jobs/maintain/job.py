"""The lake's part of `maintain`: remove erased people, compact and vacuum."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from spark_jobs import tables
from spark_jobs.core.lake import Lake, Table
from spark_jobs.ingest import job as ingest
from spark_jobs.maintain.forget import forget

HISTORY_HOURS = 7 * 24
RETENTION_CHECK = "spark.databricks.delta.retentionDurationCheck.enabled"


def tidy_lake(lake: Lake, people: Sequence[int]) -> int:
    """Call it with the lake's lease held alone. Returns the number of tables."""
    lake.spark.conf.set(RETENTION_CHECK, "false")  # it guards against other writers; there are none
    written = [table for table in tables.ALL if lake.version(table) is not None]
    with ThreadPoolExecutor(4) as pool:  # most steps are too small to fill a cluster
        list(pool.map(partial(_tidy, lake, people), written))
    return len(written)


def _tidy(lake: Lake, people: Sequence[int], table: Table) -> None:
    if people:
        forget(lake, table, people)
    if table in ingest.WRITES:  # the others are written whole, and gather no small files
        lake.delta(table).optimize().executeCompaction()
    # Every older version holds the erased, so an erasure ends time travel.
    lake.delta(table).vacuum(0 if people else HISTORY_HOURS)

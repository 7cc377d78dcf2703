"""Finish erasures, compact and vacuum the lake, and prune what has outlived its use.

No other job runs meanwhile. So an ingest either ended before, and what it copied is cleaned
here, or starts afterwards, and finds nothing of an erased person in Postgres. People leave the
list of erasures last, so a run that dies is simply done again.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from infra.store import erasure, photos
from infra.store.erasure_redis import erase_from_redis
from infra.store.postgres import load_queries
from infra.store.redis import connect_redis
from spark_jobs import behaviour, ingest, tables
from spark_jobs.forget import forget
from spark_jobs.job import Job
from spark_jobs.lake import Lake, Table

SQL = load_queries(__file__, "maintain.sql")
WRITES = (*tables.ALL, *behaviour.TABLES)

HISTORY_HOURS = 7 * 24
PAGES_PER_DELETE = 2000  # of each partition: about a million rows in all
RETENTION_CHECK = "spark.databricks.delta.retentionDurationCheck.enabled"


def run(job: Job) -> None:
    people = erasure.pending(job.db)
    ((listed_at,),) = job.db.execute(SQL["now"]).fetchall()
    _tidy_lake(job, people)
    job.counts["erased"] = 0
    if people:
        with connect_redis(job.settings) as redis:
            erase_from_redis(redis, people)
        job.counts["erased"] = erasure.finish(job.db, people, deleted_by=listed_at)
    job.counts["erasures_left"] = len(people) - job.counts["erased"]
    prune(job)
    job.counts["passes"] = drop_old_passes(job)


def _tidy_lake(job: Job, people: Sequence[int]) -> None:
    job.spark.conf.set(RETENTION_CHECK, "false")  # it guards against other writers; there are none
    written = [table for table in WRITES if job.lake.version(table) is not None]
    with ThreadPoolExecutor(4) as pool:  # most steps are too small to fill a cluster
        list(pool.map(partial(_tidy, job.lake, people), written))
    job.counts["tables"] = len(written)


def _tidy(lake: Lake, people: Sequence[int], table: Table) -> None:
    if people:
        forget(lake, table, people)
    if table in ingest.WRITES:  # the others are written whole, and gather no small files
        lake.delta(table).optimize().executeCompaction()
    # Every older version holds the erased, so an erasure ends time travel.
    lake.delta(table).vacuum(0 if people else HISTORY_HOURS)


def prune(job: Job) -> None:
    retention = {"safety_retention": job.settings.safety_retention}
    for table in ("reports", "audit_log", "boosts", "job_runs"):
        job.counts[table] = job.db.execute(SQL[f"prune_{table}"], retention).rowcount
    job.db.execute(SQL["release_photos"])
    job.counts["photos"] = photos.delete_loose(job.db, photos.open_store(job.settings))


def drop_old_passes(job: Job) -> int:
    """In short transactions, so that neither vacuum nor a swipe waits for long."""
    if job.settings.pass_retention is None:
        return 0
    rule = {
        "retention": job.settings.pass_retention,
        "cursor": ingest.cursor_name(job.lake, tables.SWIPES),
    }
    ((pages,),) = job.db.execute(SQL["swipe_pages"]).fetchall()
    ranges = (
        {"start": f"({page},0)", "end": f"({page + PAGES_PER_DELETE},0)"}
        for page in range(0, pages, PAGES_PER_DELETE)
    )
    return sum(job.db.execute(SQL["old_passes"], rule | span).rowcount for span in ranges)

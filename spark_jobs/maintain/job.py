"""Finish erasures, compact and vacuum the lake, and prune what has outlived its use.

No other job runs meanwhile. So an ingest either ended before, and what it copied is cleaned
here, or starts afterwards, and finds nothing of an erased person in Postgres. People leave the
list of erasures last, so a run that dies is simply done again.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from time import sleep

from infra.errors import MatchdeckError
from infra.settings import Settings
from infra.store import erasure
from infra.store.erasure_redis import erase_from_redis
from infra.store.postgres import load_queries
from infra.store.redis import connect_redis
from infra.store.swipe_scan import delete_swipes
from spark_jobs import tables
from spark_jobs.core.job import Job
from spark_jobs.core.lake import Lake, Table
from spark_jobs.ingest import job as ingest
from spark_jobs.maintain.forget import forget

SQL = load_queries(__file__)
WRITES = tables.ALL

BUILD_SECONDS = 10  # a live build from before a deletion has stored its deck by then
HISTORY_HOURS = 7 * 24
RETENTION_CHECK = "spark.databricks.delta.retentionDurationCheck.enabled"


def run(job: Job) -> None:
    people = erasure.pending(job.db)
    ((listed_at, seconds_since),) = job.db.execute(SQL["now"]).fetchall()
    with ThreadPoolExecutor(1) as meanwhile:  # the driver has little to do while Spark works
        redis_pass = meanwhile.submit(_clean_redis, job.settings, people, seconds_since)
        _tidy_lake(job, people)
        redis_pass.result()
    job.counts["erased"] = erasure.finish(job.db, people, deleted_by=listed_at) if people else 0
    job.counts["erasures_left"] = len(people) - job.counts["erased"]
    prune(job)
    job.counts["passes"] = drop_old_passes(job)


def _clean_redis(settings: Settings, people: Sequence[int], seconds_since: float) -> None:
    if people:
        sleep(max(0, BUILD_SECONDS - seconds_since))
        with connect_redis(settings) as redis:
            erase_from_redis(redis, people)


def _tidy_lake(job: Job, people: Sequence[int]) -> None:
    job.spark.conf.set(RETENTION_CHECK, "false")  # it guards against other writers; there are none
    written = [table for table in WRITES if job.lake.version(table) is not None]
    ((was_filled,),) = job.db.execute(SQL["ever_ingested"]).fetchall()
    if was_filled and not written:  # the erased would stay in the real lake, and be forgotten
        raise MatchdeckError(
            "The lake is empty, but has been ingested into. Check MATCHDECK_LAKE_URL and"
            " MATCHDECK_HOME; if the lake was lost, run `matchdeck run ingest` first."
        )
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


def drop_old_passes(job: Job) -> int:
    if job.settings.pass_retention is None:
        return 0
    rule = {
        "retention": job.settings.pass_retention,
        "cursor": ingest.cursor_name(job.lake, tables.SWIPES),
    }
    return delete_swipes(job.db, SQL["is_old_pass"], rule)

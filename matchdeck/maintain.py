"""The `maintain` job: finish erasures, tidy the lake if there is one, and prune old rows.

No other job runs meanwhile. So an ingest either ended before, and what it copied is cleaned
here, or starts afterwards, and finds nothing of an erased person in Postgres.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from infra.errors import MatchdeckError
from infra.settings import Settings
from infra.store.leases import LAKE, Lease, leased
from infra.store.postgres import Connection, connect
from infra.store.runs import Run, recorded_run
from serving.privacy import erasure, retention


def maintain(settings: Settings) -> dict[str, int]:
    """Returns the run's counts."""
    with (
        leased(settings, [LAKE], stop=_stop_spark) as lease,
        recorded_run(settings, "maintain") as run,
        connect(settings) as db,
    ):
        _maintain(settings, db, lease, run)
    return run.counts


def _maintain(settings: Settings, db: Connection, lease: Lease, run: Run) -> None:
    erased = erasure.pending(db)
    pruned = retention.prune(db, settings)  # first, so that no fault of Redis or Spark holds it up
    run.counts["tables"], ingest_cursor = 0, None
    with ThreadPoolExecutor(1) as meanwhile:  # the driver has little to do while Spark works
        redis_pass = meanwhile.submit(erasure.clean_redis, settings, erased)
        if erasure.has_lake(db):
            ingest_cursor = _tidy_lake(settings, run, erased.people)
        redis_pass.result()
    if erasure.lake_was_filled(db) and not run.counts["tables"]:
        raise MatchdeckError(  # the erased would stay in the real lake, and be forgotten
            "The lake is empty, but has been ingested into. Check MATCHDECK_LAKE_URL and"
            " MATCHDECK_HOME; if the lake was lost, run `matchdeck run ingest` first."
        )
    left = len(erased.people)
    if erasure.clean_postgres(db, settings, erased):
        lease.check()
        erasure.strike_off(db, erased)
        left = 0
    run.counts |= {"erased": len(erased.people) - left, "erasures_left": left, **pruned}
    run.counts["passes"] = retention.drop_old_passes(settings, ingest_cursor)


# Spark is imported only below, since the base install has none.


def _tidy_lake(settings: Settings, run: Run, people: Sequence[int]) -> str:
    """Returns the name of the cursor that says which swipes this lake has."""
    from spark_jobs.core.lake import Lake
    from spark_jobs.core.runner import spark_for
    from spark_jobs.ingest.job import cursor_name
    from spark_jobs.maintain.job import tidy_lake
    from spark_jobs.tables import SWIPES

    with spark_for("maintain", settings) as spark:
        lake = Lake(spark, settings)
        run.inputs = lake.versions_read
        run.counts["tables"] = tidy_lake(lake, people)
        return cursor_name(lake, SWIPES)


def _stop_spark() -> None:
    with suppress(ModuleNotFoundError):
        from spark_jobs.core.job import stop_spark

        stop_spark()

"""Running jobs, one after another in one Spark session.

A job is a folder whose `job.py` has `run(job)`, and `WRITES`: the tables whose leases it needs.
"""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from importlib import import_module
from typing import Any

from py4j.protocol import Py4JError
from pyspark.errors import PySparkException

from infra.errors import MatchdeckError
from infra.settings import Settings
from infra.store.postgres import connect
from spark_jobs.core.job import Options, lake_lease, reason, start_job
from spark_jobs.core.session import spark_session
from spark_jobs.pipeline import expand

LITTLE_DATA_BYTES = 300 * 2**20  # about a million swipes


def run_jobs(
    settings: Settings,
    names: Iterable[str],
    options: Options | None = None,
    around: Callable[[str], AbstractContextManager[Any]] = nullcontext,
) -> dict[str, dict[str, Any]]:
    """Returns each job's counts. Each runs inside `around(name)`, which can show progress."""
    jobs, counts = expand(names), {}
    with lake_lease(settings, alone="maintain" in jobs):
        for name in jobs:
            with around(name):
                counts[name] = _run(name, settings, options or Options())
    return counts


def _run(name: str, settings: Settings, options: Options) -> dict[str, Any]:
    module = import_module(f"spark_jobs.{name}.job")
    with connect(settings) as db:
        ((size,),) = db.execute("SELECT pg_database_size(current_database())")
    try:
        spark = spark_session(settings, little_data=size < LITTLE_DATA_BYTES)
        with start_job(name, settings, spark, module.WRITES, options) as job:
            module.run(job)
    except (PySparkException, Py4JError) as error:
        raise MatchdeckError(f"The {name} job failed: {reason(error)}") from error
    return job.counts

"""Running jobs, one after another in one Spark session.

A job is a folder whose `job.py` has `run(job)`, and `WRITES`: the tables whose leases it needs.
`maintain` alone is run from outside, by `matchdeck.maintain`: most of it needs no Spark.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from importlib import import_module
from typing import Any

from py4j.protocol import Py4JError
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from infra.errors import MatchdeckError
from infra.settings import Settings
from infra.store.leases import LAKE, leased
from infra.store.postgres import connect
from infra.store.runs import reason
from spark_jobs.core.job import Options, start_job, stop_spark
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
    counts = {}
    with leased(settings, [LAKE], shared=True, stop=stop_spark) as lease:
        for name in expand(names):
            module = import_module(f"spark_jobs.{name}.job")
            with around(name), spark_for(name, settings) as spark:
                lease.check()
                with start_job(name, settings, spark, module.WRITES, options or Options()) as job:
                    module.run(job)
            counts[name] = job.counts
    return counts


@contextmanager
def spark_for(job: str, settings: Settings) -> Iterator[SparkSession]:
    """A session that suits the size of the data. Its failures become one line."""
    with connect(settings) as db:
        ((size,),) = db.execute("SELECT pg_database_size(current_database())")
    try:
        yield spark_session(settings, little_data=size < LITTLE_DATA_BYTES)
    except (PySparkException, Py4JError) as error:
        raise MatchdeckError(f"The {job} job failed: {reason(error)}") from error

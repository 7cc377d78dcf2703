"""Copying a column of the lake to `person_features` in Postgres, where live builds read it."""

from functools import partial

import pyarrow as pa
from pyspark.sql import DataFrame

from infra.settings import Settings
from infra.store.postgres import connect, load_queries
from spark_jobs.core.arrow import sum_over_batches

SQL = load_queries(__file__, "publish.sql")
TYPES = {"behaviour": "bytea", "demand": "float8"}


def publish(settings: Settings, people: DataFrame, column: str) -> int:
    """Returns how many people's values changed. The other column stays as it is."""
    query = SQL["upsert"].format(column=column, type=TYPES[column])
    return sum_over_batches(people.select("id", column), partial(_upsert, settings, query))


def _upsert(settings: Settings, query: str, people: pa.RecordBatch) -> int:
    with connect(settings) as db:
        return db.execute(query, [column.to_pylist() for column in people.columns]).rowcount

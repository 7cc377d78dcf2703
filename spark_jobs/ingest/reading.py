"""Changed rows as DataFrames. Executors read them, so none passes through the driver."""

import io
from collections.abc import Iterable, Iterator, Mapping
from functools import partial

import pyarrow as pa
from pyarrow import csv
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import to_arrow_schema
from pyspark.sql.types import BinaryType, StringType, StructType

from infra.settings import Settings
from infra.store.cursor import Window
from infra.store.postgres import connect
from infra.store.swipes import open_swipe_store
from infra.store.swipes.interface import CHANGE_COLUMNS
from spark_jobs.core.job import Job
from spark_jobs.core.lake import Table
from spark_jobs.tables import SWIPES

MOST_READERS = 8  # of one table; each scans all of its changes, and formats its own share
CHUNK_BYTES = 16 * 2**20
AS_POSTGRES_WRITES = {
    "true_values": ["t"],
    "false_values": ["f"],
    "null_values": [""],
    "strings_can_be_null": True,
    "quoted_strings_can_be_null": False,
}


def swipes(job: Job, window: Window, parts: int) -> DataFrame:
    """The store's changes, with their `day`. Its parts are read at once, as far as cores allow."""
    tasks = min(parts, job.spark.sparkContext.defaultParallelism)
    wire = StructType([SWIPES.schema[name] for name in CHANGE_COLUMNS])
    read = partial(_changed_swipes, job.settings, window)
    rows = job.spark.range(parts, numPartitions=tasks).mapInArrow(read, wire)
    return rows.withColumn("day", F.to_date("swiped_at"))


def _changed_swipes(
    settings: Settings, window: Window, parts: Iterable[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    with open_swipe_store(settings) as store:
        for batch in parts:
            for part in batch["id"].to_pylist():
                yield from store.changes(window, part)


def table(job: Job, table: Table, computed: Mapping[str, str], source: str, key: str) -> DataFrame:
    """The rows of `source`, which ends in a WHERE, shared among tasks by a hash of column `key`.

    They stream through COPY. Binary columns travel as hex.
    """
    binary = [field.name for field in table.schema if field.dataType == BinaryType()]
    wire, selected = StructType(), []
    for field in table.schema:
        sql = computed.get(field.name, f"p.{field.name}")
        selected.append(f"encode({sql}, 'hex')" if field.name in binary else sql)
        wire.add(field.name, StringType() if field.name in binary else field.dataType)
    tasks = min(MOST_READERS, job.spark.sparkContext.defaultParallelism)
    task = f"mod(hashtext(({computed.get(key, f'p.{key}')})::text) & 65535, {tasks})"
    query = f"SELECT {', '.join(selected)} FROM {source} AND {task} = "
    copy = partial(_copy, job.settings, query, to_arrow_schema(wire, timezone="UTC"))
    rows = job.spark.range(tasks, numPartitions=tasks).mapInArrow(copy, wire)
    return rows.withColumns({name: F.unhex(name) for name in binary})


def _copy(
    settings: Settings, query: str, schema: pa.Schema, task: Iterable[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    def parse(lines: bytearray) -> list[pa.RecordBatch]:
        names = csv.ReadOptions(column_names=schema.names, use_threads=False)
        types = csv.ConvertOptions(column_types=schema, **AS_POSTGRES_WRITES)
        rows = csv.ParseOptions(newlines_in_values=True)
        return csv.read_csv(io.BytesIO(lines), names, rows, types).to_batches() if lines else []

    (number,) = pa.Table.from_batches(task)["id"].to_pylist()
    with connect(settings) as db:
        db.execute("SET datestyle = ISO; SET timezone = UTC; SET extra_float_digits = 1")
        with db.cursor().copy(f"COPY ({query}{number}) TO STDOUT (FORMAT csv)") as copy:
            lines = bytearray()
            for line in copy:
                lines += line
                if len(lines) > CHUNK_BYTES:
                    yield from parse(lines)
                    lines = bytearray()
            yield from parse(lines)

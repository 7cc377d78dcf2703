"""Copy what changed in Postgres to the lake.

A cursor moves only after its rows are committed, and every write is a MERGE on the row's key
and revision. So a crash, a retried task or a full pass copies nothing twice.
"""

import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

import pyarrow as pa
from pyarrow import csv
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import to_arrow_schema
from pyspark.sql.types import BinaryType, StringType, StructType

from features.people import PROFILE_COLUMNS
from infra.settings import Settings
from infra.store import cursor
from infra.store.postgres import connect
from spark_jobs.core.job import Job
from spark_jobs.core.lake import Lake, Table
from spark_jobs.core.session import kept
from spark_jobs.tables import BLOCKS, PROFILE_HISTORY, PROFILES, SWIPES

WRITES = (PROFILES, PROFILE_HISTORY, SWIPES, BLOCKS)
CHUNK_BYTES = 16 * 2**20


def run(job: Job) -> None:
    # Profiles come last, so that the lake knows everyone whom its swipes mention.
    _ingest_swipes(job)
    _ingest_blocks(job)
    _ingest_profiles(job)


def _ingest_swipes(job: Job) -> None:
    version = job.lake.version(SWIPES)
    computed = {
        "day": "(p.swiped_at AT TIME ZONE 'UTC')::date",
        "batch": str(0 if version is None else version + 1),
    }
    with _changes(job, SWIPES, computed) as swipes:
        if swipes is not None:
            # The day is part of the key, since a pruned pass can be made again as revision 1.
            # Naming the range lets Delta skip the files of other days.
            first, last = swipes.agg(F.min("day"), F.max("day")).collect()[0]
            key = _same("swiper", "target", "revision", "day")
            on = f"{key} AND old.day BETWEEN '{first}' AND '{last}'"
            _upsert(job, SWIPES, swipes, on, update=False)


def _ingest_blocks(job: Job) -> None:
    with _changes(job, BLOCKS, {}) as blocks:
        if blocks is not None:
            _upsert(job, BLOCKS, blocks, _same("blocker", "blocked"), update=True)


def _ingest_profiles(job: Job) -> None:
    computed = {**PROFILE_COLUMNS, "ingested_at": "now()"}
    with _changes(job, PROFILES, computed) as profiles:
        if profiles is not None:
            _upsert(job, PROFILE_HISTORY, profiles, _same("id", "revision"), update=False)
            _upsert(job, PROFILES, profiles, _same("id"), update=True)


def cursor_name(lake: Lake, table: Table) -> str:
    return f"ingest {table.name} {lake.identity(table) or 'new'}"


def _same(*columns: str) -> str:
    return " AND ".join(f"old.{column} = new.{column}" for column in columns)


def _upsert(job: Job, table: Table, rows: DataFrame, on: str, *, update: bool) -> None:
    if job.lake.version(table) is None:
        job.lake.append(table, rows)
    else:
        merge = job.lake.merge(table, rows, on).whenNotMatchedInsertAll()
        (merge.whenMatchedUpdateAll() if update else merge).execute()


@contextmanager
def _changes(job: Job, table: Table, computed: dict[str, str]) -> Iterator[DataFrame | None]:
    """The changed rows of the Postgres table of the same name, or None if there are none.

    The cursor belongs to one Delta table, so a lake that was lost or moved is filled anew.
    """
    is_new = job.lake.version(table) is None
    window = cursor.open_window(job.db, cursor_name(job.lake, table))
    source = f"{window.rows_of(table.name)} p"
    job.counts[table.name] = 0
    if job.db.execute(f"SELECT FROM {source} LIMIT 1").rowcount:
        with kept(_read(job, table, computed, source)) as rows:
            job.counts[table.name] = rows.count()
            yield rows
    else:
        yield None
    if not is_new:
        cursor.advance(job.db, window)
    elif job.lake.version(table) is not None:  # only now does the table have an identity
        named = cursor.open_window(job.db, cursor_name(job.lake, table))
        cursor.advance(job.db, replace(named, until=window.until))


def _read(job: Job, table: Table, computed: dict[str, str], source: str) -> DataFrame:
    """Stream the rows through COPY in an executor. Binary columns travel as hex."""
    binary = [field.name for field in table.schema if field.dataType == BinaryType()]
    wire, selected = StructType(), []
    for field in table.schema:
        sql = computed.get(field.name, f"p.{field.name}")
        selected.append(f"encode({sql}, 'hex')" if field.name in binary else sql)
        wire.add(field.name, StringType() if field.name in binary else field.dataType)
    query = f"SELECT {', '.join(selected)} FROM {source}"
    copy = partial(_copy, job.settings, query, to_arrow_schema(wire, timezone="UTC"))
    rows = job.spark.range(1, numPartitions=1).mapInArrow(copy, wire)
    return rows.withColumns({name: F.unhex(name) for name in binary})


def _copy(
    settings: Settings, query: str, schema: pa.Schema, _: Iterable[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    def parse(lines: bytearray) -> list[pa.RecordBatch]:
        names = csv.ReadOptions(column_names=schema.names, use_threads=False)
        types = csv.ConvertOptions(column_types=schema, true_values=["t"], false_values=["f"])
        return csv.read_csv(io.BytesIO(lines), names, None, types).to_batches() if lines else []

    with connect(settings) as db:
        db.execute("SET datestyle = ISO; SET timezone = UTC; SET extra_float_digits = 1")
        with db.cursor().copy(f"COPY ({query}) TO STDOUT (FORMAT csv)") as copy:
            lines = bytearray()
            for line in copy:
                lines += line
                if len(lines) > CHUNK_BYTES:
                    yield from parse(lines)
                    lines = bytearray()
            yield from parse(lines)

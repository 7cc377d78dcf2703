"""Copy what changed in Postgres to the lake.

A cursor moves only after its rows are committed, and every write is a MERGE on the row's key
and revision. So a crash, a retried task or a full pass copies nothing twice. When a table has
gained a column, the next pass is a full one, and fills it.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from infra.store import cursor
from spark_jobs.core.job import Job
from spark_jobs.core.lake import Lake, Table
from spark_jobs.core.session import kept
from spark_jobs.ingest import copying
from spark_jobs.ingest.sources import SOURCES, Source
from spark_jobs.tables import SWIPES

WRITES = (SWIPES, *(table for source in SOURCES for table in source.tables))


def run(job: Job) -> None:
    _ingest_swipes(job)
    for source in SOURCES:
        _ingest(job, source)


def _ingest_swipes(job: Job) -> None:
    computed = {
        "day": "(p.swiped_at AT TIME ZONE 'UTC')::date",
        "batch": "0",
        "client_time": "nullif(p.client_time, 0)",
    }
    # The day is part of the key, since a pruned pass can be made again as revision 1.
    key = ("swiper", "target", "revision", "day")
    with _changes(job, Source("swipes", SWIPES, key, computed)) as swipes:
        if swipes is not None:
            job.lake.fill_new_columns(SWIPES, swipes, _same(*key))
            version = job.lake.version(SWIPES)
            batch = F.lit(0 if version is None else version + 1).cast("bigint")
            # Naming the range lets Delta skip the files of other days.
            first, last = swipes.agg(F.min("day"), F.max("day")).collect()[0]
            on = f"{_same(*key)} AND old.day BETWEEN '{first}' AND '{last}'"
            _upsert(job, SWIPES, swipes.withColumn("batch", batch), on, update=False)


def _ingest(job: Job, source: Source) -> None:
    with _changes(job, source) as rows:
        if rows is None:
            return
        for table in source.tables:  # in a history, today's value stands in for the time before
            job.lake.fill_new_columns(table, rows, _same(*source.key))
        if source.history:
            _upsert(job, source.history, rows, _same(*source.key, "revision"), update=False)
        _upsert(job, source.table, rows, _same(*source.key), update=True)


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
def _changes(job: Job, source: Source) -> Iterator[DataFrame | None]:
    """The rows that the lake lacks, or None if there are none.

    The cursor belongs to one Delta table, so a lake that was lost or moved is filled anew.
    """
    table = source.table
    is_new = job.lake.version(table) is None
    window = cursor.open_window(job.db, cursor_name(job.lake, table))
    needs_all = any(map(job.lake.new_columns, source.tables))
    changed = (replace(window, since=None) if needs_all else window).rows_of(source.postgres)
    query = f"{changed} p WHERE {source.where}"
    job.counts[table.name] = 0
    if job.db.execute(f"SELECT FROM {query} LIMIT 1").rowcount:
        with kept(copying.read(job, table, source.computed, query)) as rows:
            job.counts[table.name] = rows.count()
            yield rows
    else:
        yield None
    if not is_new:
        cursor.advance(job.db, window)
    elif job.lake.version(table) is not None:  # only now does the table have an identity
        named = cursor.open_window(job.db, cursor_name(job.lake, table))
        cursor.advance(job.db, replace(named, until=window.until))

"""Copy what changed in Postgres to the lake.

A cursor moves only after its rows are committed, and every write is a MERGE on the row's key
and revision. So a crash, a retried task or a full pass copies nothing twice. When a table has
gained a column, the next pass is a full one, and fills it.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from infra.store import cursor
from infra.store.cursor import Window
from infra.store.swipes import open_swipe_store
from spark_jobs.core.job import Job
from spark_jobs.core.lake import Lake, Table
from spark_jobs.core.session import kept
from spark_jobs.ingest import reading
from spark_jobs.ingest.sources import SOURCES, Source
from spark_jobs.tables import SWIPES

WRITES = (SWIPES, *(table for source in SOURCES for table in source.tables))


def run(job: Job) -> None:
    _ingest_swipes(job)
    for source in SOURCES:
        _ingest(job, source)


def _ingest_swipes(job: Job) -> None:
    # The day is part of the key, since a pruned pass can be made again as revision 1.
    same = _same("swiper", "target", "revision", "day")
    with (
        open_swipe_store(job.settings) as store,
        _window(job, (SWIPES,), store.open_window, store.advance) as window,
        kept(reading.swipes(job, window, store.parts)) as rows,
    ):
        extent = rows.agg(F.count("*"), F.min("day"), F.max("day"))
        job.counts[SWIPES.name], first, last = extent.collect()[0]
        if first is not None:
            job.lake.fill_new_columns(SWIPES, _as_next_batch(job, rows), same)
            # Naming the range lets Delta skip the files of other days.
            on = f"{same} AND old.day BETWEEN '{first}' AND '{last}'"
            _upsert(job, SWIPES, _as_next_batch(job, rows), on, update=False)


def _as_next_batch(job: Job, swipes: DataFrame) -> DataFrame:
    version = job.lake.version(SWIPES)
    return swipes.withColumn("batch", F.lit(0 if version is None else version + 1).cast("bigint"))


def _ingest(job: Job, source: Source) -> None:
    cursors = partial(cursor.open_window, job.db), partial(cursor.advance, job.db)
    with _window(job, source.tables, *cursors) as window:
        query = f"{window.rows_of(source.postgres)} p WHERE ({source.where})"
        job.counts[source.table.name] = 0
        if not job.db.execute(f"SELECT FROM {query} LIMIT 1").rowcount:
            return
        with kept(reading.table(job, source.table, source.computed, query, source.key[0])) as rows:
            job.counts[source.table.name] = rows.count()
            for table in source.tables:  # in a history, today's value stands in for earlier ones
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
def _window(
    job: Job,
    tables: tuple[Table, ...],
    open_window: Callable[[str], Window],
    advance: Callable[[Window], None],
) -> Iterator[Window]:
    """What these tables lack. When the block ends, their cursor moves on.

    It belongs to the first Delta table, so a lake that was lost or moved is filled anew.
    """
    lake, table = job.lake, tables[0]
    is_new = lake.version(table) is None
    window = open_window(cursor_name(lake, table))
    yield replace(window, since=None) if any(map(lake.new_columns, tables)) else window
    if not is_new:
        advance(window)
    elif lake.version(table) is not None:  # only now does the table have an identity
        advance(replace(open_window(cursor_name(lake, table)), until=window.until))

"""Counting the pages of tables and indexes that Postgres touches: work that no load can blur."""

from contextlib import contextmanager
from types import SimpleNamespace

FETCHED = """
    SELECT coalesce(sum(pg_stat_get_xact_blocks_fetched(oid)), 0)::bigint FROM pg_class
    WHERE relnamespace = current_schema()::regnamespace
"""


@contextmanager
def counting(db):
    """Whatever the block runs on `db` is counted in `.buffers`, and then rolled back."""
    count = SimpleNamespace(buffers=None)
    with db.transaction(force_rollback=True):
        (before,) = db.execute(FETCHED).fetchone()
        yield count
        count.buffers = db.execute(FETCHED).fetchone()[0] - before


def buffers(db, query, parameters=None):
    """The worse of a statement's two plans: that for these values, and that for any."""
    counts = []
    for mode in ("force_custom_plan", "force_generic_plan"):
        with counting(db) as count:
            db.execute("SELECT set_config('plan_cache_mode', %s, true)", [mode])
            db.execute(query, parameters, prepare=True)
        counts.append(count.buffers)
    return max(counts)

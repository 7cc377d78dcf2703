"""Index swipes so that no read has to pass over answered likes or old decisions.

A partitioned table cannot be indexed CONCURRENTLY, so each partition is, and is then attached.
"""

import time

from psycopg.errors import LockNotAvailable

from infra.store.postgres import Connection

INDEXES = {
    "likes_by_target": "(target, answered, swiped_at, swiper) WHERE is_like(decision)",
    "waiting_supers": "(target, swiped_at, swiper) WHERE is_super(decision) AND NOT answered",
    "live_by_swiper": "(swiper, swiped_at) WHERE NOT imported",
    "undone_by_swiper": "(swiper, swiped_at) WHERE is_undone(decision)",
    "changed_live_likes": "(xid) WHERE is_like(decision) AND NOT imported",
}
REPLACED = "swipes_likes, swipes_supers, swipes_undone, swipes_live_likes"
IS_BUILT = "SELECT FROM pg_index WHERE indexrelid = to_regclass(%s) AND indisvalid"


def run(db: Connection) -> None:
    for name, definition in INDEXES.items():
        _briefly(db, f"CREATE INDEX IF NOT EXISTS swipes_{name} ON ONLY swipes {definition}")
        for partition in range(8):
            table = f"swipes_{partition}"
            index = f"{table}_{name}"
            if not db.execute(IS_BUILT, [index]).rowcount:
                db.execute(f"DROP INDEX CONCURRENTLY IF EXISTS {index}")
                db.execute(f"CREATE INDEX CONCURRENTLY {index} ON {table} {definition}")
            _briefly(db, f"ALTER INDEX swipes_{name} ATTACH PARTITION {index}")
    _briefly(db, f"DROP INDEX IF EXISTS {REPLACED}")


def _briefly(db: Connection, statement: str) -> None:
    """Writes queue behind a wait for a lock, so wait only a moment at a time."""
    while True:
        try:
            with db.transaction():
                db.execute("SET LOCAL lock_timeout = '200ms'")
                db.execute(statement)
            return
        except LockNotAvailable:
            time.sleep(1)

"""Erasing deleted people from Postgres and Redis.

The worker sweeps each person within seconds: everything that an index or a key leads to. What
takes a scan waits for `maintain`, which cleans the lake and other people's decks, and then
calls `finish`.
"""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from infra.settings import Settings
from infra.store import keys
from infra.store.postgres import Connection, load_queries
from infra.store.redis import REDIS_FAILURES, connect_redis
from infra.store.swipe_scan import delete_swipes

SQL = load_queries(__file__, "erasure.sql")
SWEEP = [query for name, query in SQL.items() if name.startswith("sweep_")]


def pending(db: Connection) -> list[int]:
    return [person for (person,) in db.execute(SQL["pending"])]


def sweep(db: Connection, people: Sequence[int]) -> None:
    """Each step commits by itself, so it holds few locks, and is safe to repeat."""
    for query in SWEEP:
        db.execute(query, {"people": list(people)})


def sweep_newly_deleted(db: Connection, settings: Settings) -> None:
    while people := [person for (person,) in db.execute(SQL["unswept"])]:
        sweep(db, people)
        # If Redis is down, `maintain` will find these keys.
        with suppress(*REDIS_FAILURES), connect_redis(settings) as redis:
            for person in people:
                redis.delete(keys.deck(person), keys.served(person))
        db.execute(SQL["mark_swept"], {"people": people})


def finish(db: Connection, people: Sequence[int], deleted_by: datetime) -> int:
    """Remove the last rows of people who were deleted by that time, and count who is now gone.

    A transaction from before a deletion can still write a row about them. While one is
    running, they stay on the list, and the next run sweeps them again.
    """
    ((is_quiet,),) = db.execute(SQL["nothing_older_runs"], {"time": deleted_by}).fetchall()
    sweep(db, people)
    delete_swipes(db, SQL["was_received"], {"people": list(people)})
    return db.execute(SQL["forget"], {"people": list(people)}).rowcount if is_quiet else 0

"""Erasing deleted people from Postgres, Redis and the photo store.

The worker sweeps each person within seconds: everything that an index or a key leads to. What
takes a scan waits for `maintain`, which sweeps again, cleans the lake, and calls `finish`.
"""

from collections.abc import Sequence
from contextlib import suppress

from infra.settings import Settings
from infra.store import keys
from infra.store.postgres import Connection, load_queries
from infra.store.redis import REDIS_FAILURES, connect_redis

SQL = load_queries(__file__, "erasure.sql")
SWEEP = [query for name, query in SQL.items() if name.startswith("sweep_")]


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

"""Erasing deleted people from Postgres and Redis, in two steps.

The sweep comes within seconds, and takes everything that an index or a key leads to. What takes a
scan is done later, for many people at once. They leave the list of erasures last of all, so a step
that dies is simply done again.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from time import sleep

from infra.settings import Settings
from infra.store import keys
from infra.store.postgres import Connection, load_queries
from infra.store.redis import REDIS_FAILURES, connect_redis
from infra.store.swipes import open_swipe_store
from serving.privacy.erasure_redis import erase_from_redis

SQL = load_queries(__file__, "erasure.sql")
SWEEP = [query for name, query in SQL.items() if name.startswith("sweep_")]

BUILD_SECONDS = 10  # a live build from before a deletion has stored its deck by then


@dataclass(frozen=True)
class Pending:
    """Deleted people whose erasure is to be finished, and what could still write about them."""

    people: list[int]
    build_seconds_left: float
    older_transactions: set[str]


def sweep(db: Connection, settings: Settings, people: Sequence[int]) -> None:
    """Each step commits by itself, so it holds few locks, and is safe to repeat."""
    with open_swipe_store(settings) as swipes:
        swipes.erase(people)
    for query in SWEEP:
        db.execute(query, {"people": list(people)})


def sweep_newly_deleted(db: Connection, settings: Settings) -> None:
    while people := [person for (person,) in db.execute(SQL["unswept"])]:
        sweep(db, settings, people)
        # If Redis is down, `clean_redis` will find these keys.
        with suppress(*REDIS_FAILURES), connect_redis(settings) as redis:
            for person in people:
                redis.delete(keys.deck(person), keys.served(person), keys.session(person))
        db.execute(SQL["mark_swept"], {"people": people})


def has_lake(db: Connection) -> bool:
    """Whether anything may have been copied to a lake."""
    return db.execute(SQL["lake"]).fetchall()[0][0]


def lake_was_filled(db: Connection) -> bool:
    return db.execute(SQL["lake"]).fetchall()[0][1]


def pending(db: Connection, *, deleted_seconds_ago: float = 0) -> Pending:
    """Those who were deleted at least so long ago."""
    ages = {person: age for person, age in db.execute(SQL["pending"]) if age >= deleted_seconds_ago}
    wait = max(0, BUILD_SECONDS - min(ages.values(), default=BUILD_SECONDS))
    return Pending(list(ages), wait, _open_transactions(db))


def clean_redis(settings: Settings, erased: Pending) -> None:
    if erased.people:
        sleep(erased.build_seconds_left)
        with connect_redis(settings) as redis:
            erase_from_redis(redis, erased.people)


def clean_postgres(db: Connection, settings: Settings, erased: Pending) -> bool:
    """Remove their last rows, and say whether that is the end of them.

    A transaction from before a deletion can still write a row about them. While one is running,
    they must stay on the list, so that the next run sweeps them again.
    """
    if not erased.people:
        return True
    is_quiet = erased.older_transactions.isdisjoint(_open_transactions(db))
    sweep(db, settings, erased.people)
    with open_swipe_store(settings) as swipes:
        swipes.erase_received(erased.people)
    if is_quiet:
        db.execute(SQL["drop_profiles"], {"people": erased.people})
    return is_quiet


def strike_off(db: Connection, erased: Pending) -> None:
    db.execute(SQL["strike_off"], {"people": erased.people})


def _open_transactions(db: Connection) -> set[str]:
    return {transaction for (transaction,) in db.execute(SQL["open_transactions"])}

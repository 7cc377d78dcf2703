"""Bytes in each store, per person and per swipe, after one deck run."""

from pathlib import Path
from tempfile import TemporaryDirectory

import typer

from benchmarks.support.lakes import populated, timed
from infra.settings import Settings
from infra.store.postgres import Connection, connect
from infra.store.redis import connect_redis

COUNTS = "SELECT (SELECT count(*) FROM profiles), (SELECT count(*) FROM swipes)"
SIZE = """
    SELECT sum(pg_total_relation_size(oid))::float8 FROM pg_class
    WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace AND relname ~ %s
"""


def postgres_bytes(db: Connection, tables: str) -> float:
    """With their indexes."""
    ((size,),) = db.execute(SIZE, [f"^({tables})$"]).fetchall()
    return size


def report(settings: Settings) -> None:
    with connect(settings) as db, connect_redis(settings) as redis:
        ((users, swipes),) = db.execute(COUNTS).fetchall()
        per_person = postgres_bytes(db, "profiles|candidates|person_features") / users
        print(f"{users:,} people, {swipes:,} swipes")
        print(f"Postgres, a swipe: {postgres_bytes(db, 'swipes_[0-9]+') / swipes:,.0f}")
        print(f"Postgres, a person: {per_person:,.0f}")
        decks = [redis.memory_usage(key) for key in redis.scan_iter("deck:*", 1000)]
        print(f"Redis, a full deck: {max(decks, default=0):,}")
    for table in sorted((settings.home / "lake").iterdir()):
        unit, count = ("swipe", swipes) if table.name == "swipes" else ("person", users)
        size = sum(file.stat().st_size for file in table.glob("*.parquet"))
        print(f"Lake {table.name}, a {unit}: {size / count:,.0f}")


def main(people: int = 10_000) -> None:
    with TemporaryDirectory() as folder, populated(Path(folder), "Paris", people, 60) as settings:
        timed(settings, "decks")
        report(settings)


if __name__ == "__main__":
    typer.run(main)

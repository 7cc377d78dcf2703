"""The swipe path on a bad day: a star's likes, a bulk import to reconcile, and no Postgres."""

import itertools
import statistics
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import httpx
import psutil
import typer

from benchmarks.support import rows
from features.vocabulary import Decision
from infra.local.postgres import Postgres
from infra.settings import Settings
from infra.store.postgres import Connection, connect
from serving.swipes.reconciler import IMPORTED
from tests.support import servers
from tests.support.waiting import eventually

LIKES = f"INSERT INTO swipes (swiper, target, decision) SELECT *, {Decision.LIKE} FROM"
FANS = f"{LIKES} unnest(%s::bigint[]), CAST(%s AS bigint)"
LIKE = f"{LIKES} (VALUES (%s, %s), (%s, %s)) both_ways"
MATCHED = "SELECT FROM pairs WHERE (low, high) = (%s, %s) AND state = 'active'"
CAUGHT_UP = "SELECT FROM cursors WHERE name = %s AND snapshot IS NOT NULL"


def seconds_until(is_done: Callable[[], object]) -> float:
    started = time.perf_counter()
    eventually(is_done, 600)
    return time.perf_counter() - started


def late_matches(db: Connection, people: list[rows.Person]) -> Iterator[float]:
    """Likes that only the reconciler sees, as when Redis is down; the seconds to each match."""
    for a, b in zip(people, people[len(people) // 2 :], strict=False):
        db.execute(LIKE, [a.id, b.id, b.id, a.id])
        pair = sorted([a.id, b.id])
        yield seconds_until(lambda pair=pair: db.execute(MATCHED, pair).rowcount)


def bulk_import(settings: Settings, db: Connection, people: list[rows.Person]) -> None:
    """The worst case: the worker starts with the whole import ahead of it."""
    db.execute("DELETE FROM cursors")
    with servers.worker(settings) as worker:
        process, started = psutil.Process(worker.process.pid), time.perf_counter()
        matches, delays, memory = late_matches(db, people), [], [process.memory_info().rss]
        while not db.execute(CAUGHT_UP, [IMPORTED.cursor]).rowcount:
            delays.append(next(matches))
            memory.append(process.memory_info().rss)
        print(
            f"Import reconciled in {time.perf_counter() - started:.0f} s, with the worker growing "
            f"from {memory[0] >> 20} to {max(memory) >> 20} MiB. Late matches meanwhile: median "
            f"{statistics.median(delays):.2f} s, worst {max(delays):.2f} s."
        )
        print(f"Late matches afterwards: worst {max(itertools.islice(matches, 20)):.2f} s.")


def star(db: Connection, api: httpx.Client, people: list[rows.Person]) -> None:
    db.execute(FANS, [[person.id for person in people[:-1]], people[-1].id])
    db.execute("VACUUM ANALYZE swipes")
    params, times = {}, []
    for _ in range(20):
        reply = api.get("/likes", params=params).raise_for_status()
        params = {"cursor": reply.json()["next_cursor"]}
        times.append(1000 * reply.elapsed.total_seconds())
    print(f"A page of {len(people) - 1:,} likes: median {statistics.median(times):.0f} ms.")


def no_postgres(settings: Settings, api: httpx.Client, target: rows.Person) -> None:
    def swipe() -> httpx.Response:
        return api.post("/swipes", json={"target_id": str(target.id), "decision": "pass"})

    servers.kill(Postgres(settings.home))
    replies = [swipe() for _ in range(10)]
    statuses = {reply.status_code for reply in replies}
    slowest = max(reply.elapsed.total_seconds() for reply in replies)
    Postgres(settings.home).start()
    recovery = seconds_until(lambda: swipe().is_success)
    print(
        f"Postgres down: statuses {statuses}, the slowest in "
        f"{slowest:.2f} s. Swipes are taken {recovery:.2f} s after it is back."
    )


def main(stored: int = 10_000_000, home: Path | None = None) -> None:
    with servers.installation(home) as settings, connect(settings) as db:
        people = rows.add_people(db, stored // 100 + 1)
        if db.execute("SELECT FROM swipes LIMIT 1").fetchone() is None:
            rows.add_swipes(db, people[:-1], 100, imported=True)
        bulk_import(settings, db, people)
        headers = {"Authorization": f"Bearer {people[-1].token(settings)}"}
        with servers.api(settings) as server, server.client(headers=headers) as api:
            star(db, api, people)
            no_postgres(settings, api, people[0])


if __name__ == "__main__":
    typer.run(main)

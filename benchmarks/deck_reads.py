"""GET /deck in one big city: cold builds, reads beside live queries, and a lost Redis.

The headline is a session's first read, our slower kind, against the faster rival, at the median.
"""

import json
import random
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from http.client import HTTPConnection
from pathlib import Path

import numpy as np
import typer

from benchmarks.support import deck_city
from benchmarks.support.model import reference_model
from benchmarks.support.wrk import Load, request, wrk
from infra.settings import Settings
from infra.store import keys
from infra.store.decks import Deck
from infra.store.postgres import Connection, connect
from infra.store.redis import Redis, connect_redis
from models import registry
from serving.auth import tokens
from tests.support import servers

DECK = "/api/v1/deck"
HEAVY = "50,000 swipes"
SWIPES_A_SECOND, READS_A_SECOND = 1000, 150  # the mix of a real day


class Client:
    """One request at a time, so that no time is spent in a queue."""

    def __init__(self, settings: Settings, server: servers.Service) -> None:
        self._settings = settings
        self._connection = HTTPConnection("127.0.0.1", server.port)
        self.cards: set[int] = set()  # how many the replies held

    def time(self, path: str, subjects: list[str]) -> list[float]:
        """Milliseconds for each."""
        times = []
        for subject in subjects:
            headers = {"Authorization": f"Bearer {tokens.issue(self._settings, subject)}"}
            started = time.perf_counter()
            self._connection.request("GET", path, headers=headers)
            body = self._connection.getresponse().read()
            times.append((time.perf_counter() - started) * 1000)
            if b'"cards"' not in body:
                raise RuntimeError(f"{path} replied {body!r}")
            self.cards.add(len(json.loads(body)["cards"]))
        return times

    def report(self, name: str, times: list[float]) -> float:
        """Prints a row, and returns the median."""
        p50, p99, most = np.percentile(times, [50, 99, 100])
        cards = " or ".join(map(str, sorted(self.cards)))
        print(
            f"| {name} | {len(times)} | {cards} | {p50:.1f} | {p99:.1f} | {most:.1f} |", flush=True
        )
        self.cards.clear()
        return p50


def cold_builds(client: Client, redis: Redis, ordinary: list[str]) -> None:
    for group in deck_city.GROUPS:
        times = []
        for _ in range(3):
            redis.flushall()
            times += client.time(DECK, deck_city.subjects(group))
        client.report(f"cold build, {group}", times)
    client.report("cold build, ordinary", client.time(DECK, ordinary))


def stored_reads(
    client: Client, db: Connection, redis: Redis, group: str, who: list[str], reads: int
) -> float:
    """A session's first read mixes arrivals into a batch deck, and notes the viewer as active."""
    client.time(DECK, who)
    first: list[float] = []
    later: list[float] = []
    while len(first) < reads:
        away = "UPDATE profiles SET last_active_at = now() - interval '1 day'"
        for (viewer,) in db.execute(f"{away} WHERE subject = ANY(%s) RETURNING id", [who]):
            deck = Deck.decode(redis.get(keys.deck(viewer)))
            from_batch = replace(deck, as_of=time.time() - 3 * 3600, mixed_at=0, complete=False)
            redis.set(keys.deck(viewer), from_batch.encode())
        first += client.time(DECK, who)
        later += client.time(DECK, who * 2)
    cards = set(client.cards)
    median = client.report(f"first read of a session, {group}", first)
    client.cards = cards
    client.report(f"later reads, {group}", later)
    return median


def rivals(settings: Settings, groups: dict[str, list[str]], reads: int) -> dict[str, float]:
    """The faster one's median for each group."""
    best = dict.fromkeys(groups, np.inf)
    with servers.Service(settings, "benchmarks.support.deck_rivals") as server:
        client = Client(settings, server)
        for rival in ("textbook", "narrow"):
            for group, who in groups.items():
                client.time(f"/rivals/{rival}", who[:5])
                times = client.time(f"/rivals/{rival}", (who * reads)[:reads])
                best[group] = min(best[group], client.report(f"{rival} query, {group}", times))
    return best


def under_load(
    settings: Settings, db: Connection, redis: Redis, url: str, viewers: int, seconds: int
) -> None:
    """Swipes and deck reads together, each at its own steady rate. After the flush, the reads
    come from so many people that every one is a miss."""
    targets = [str(id) for (id,) in db.execute("SELECT id FROM profiles LIMIT 100000")]
    swipers = [tokens.issue(settings, f"demo-{deck_city.ORDINARY + n}") for n in range(1000)]
    reads = [
        request("GET", DECK, tokens.issue(settings, s)) for s in deck_city.subjects("ordinary")
    ]

    def swipe(token: str) -> bytes:
        body = {"target_id": random.choice(targets), "decision": random.choice(["like", "pass"])}
        return request("POST", "/api/v1/swipes", token, body)

    def run(reads: list[bytes], seconds: int) -> dict[str, Load]:
        swipes = list(map(swipe, swipers * seconds * 2))
        with ThreadPoolExecutor() as threads:
            swiping = threads.submit(wrk, url, swipes, seconds, 128, SWIPES_A_SECOND)
            reading = threads.submit(wrk, url, reads, seconds, 64, READS_A_SECOND)
        return {"swipes": swiping.result(), "deck reads": reading.result()}

    run(reads[:viewers], 4)  # opens connections and verifies tokens
    results = {"decks in Redis": run(reads[:viewers], seconds)}
    redis.flushall()
    results["Redis flushed"] = run(reads, seconds)
    print("\n| | a second | p50, ms | p99, ms | failures |\n|---|---|---|---|---|")
    for name, loads in results.items():
        for kind, load in loads.items():
            figures = f"{load.rate:.0f} | {load.p50_ms:.1f} | {load.p99_ms:.1f} | {load.failures}"
            print(f"| {name}: {kind} | {figures} |", flush=True)


def main(
    people: int = 1_000_000,
    viewers: int = 500,
    reads: int = 500,
    rival_reads: int = 40,
    seconds: int = 10,
    home: Path | None = None,
) -> None:
    """Give --home to keep the city for another run."""
    with (
        servers.installation(home) as settings,
        connect(settings) as db,
        connect_redis(settings) as redis,
    ):
        if not db.execute("SELECT FROM profiles LIMIT 1").rowcount:
            deck_city.populate(settings, db, people)
        registry.promote(db, registry.add(db, reference_model(settings.home).encode(), {}))
        everyone = deck_city.subjects("ordinary")
        groups = {"ordinary": everyone[:viewers], HEAVY: deck_city.subjects(HEAVY)}
        print("| | requests | cards | p50, ms | p99, ms | most, ms |\n|---|---|---|---|---|---|")
        theirs = rivals(settings, groups, rival_reads) if rival_reads else {}
        with servers.api(settings) as server:
            client = Client(settings, server)
            client.time(DECK, everyone[-20:])  # loads the model
            client.cards.clear()
            cold_builds(client, redis, groups["ordinary"])
            ours = {g: stored_reads(client, db, redis, g, who, reads) for g, who in groups.items()}
            for group, median in theirs.items():
                print(f"{group}: {median / ours[group]:.0f} times as fast as the faster rival")
            under_load(settings, db, redis, server.url, viewers, seconds)


if __name__ == "__main__":
    typer.run(main)

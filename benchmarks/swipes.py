"""Swipes a second in one API process, beside the textbook route and the last release."""

import statistics
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

import typer

from benchmarks.support import rows
from benchmarks.support.swipe_traffic import ORIGIN, RELEASED_ORIGIN, Traffic
from benchmarks.support.wrk import Load, wrk
from infra.local.redis import Redis
from infra.settings import Settings
from infra.store.postgres import connect
from tests.support import release, servers

BATCH = 20
HISTORY_EACH = 100
TEXTBOOK, SINGLES, IN_BATCHES = "textbook", "ours", f"batches of {BATCH}"


# Run on today's code and on the release's, so that each fills its own schema.
FILL = f"""
import sys
from benchmarks.support import rows
from infra.settings import load_settings
from infra.store.postgres import connect

with connect(load_settings()) as db:
    people = rows.add_people(db, int(sys.argv[1]))
    if db.execute("SELECT FROM swipes LIMIT 1").fetchone() is None:
        rows.add_swipes(db, people, {HISTORY_EACH})
"""


def prepared(settings: Settings, stored: int, *, is_release: bool) -> Traffic:
    count = stored // HISTORY_EACH
    environment = (release if is_release else servers).environment(settings)
    subprocess.check_call([sys.executable, "-c", FILL, str(count)], env=environment)
    with connect(settings) as db:
        origin = RELEASED_ORIGIN if is_release else ORIGIN
        return Traffic(settings, db, rows.add_people(db, count), count // 5, origin)


def released_settings(settings: Settings) -> Settings:
    """A database of the release's own, in the same Postgres."""
    with connect(settings) as db:
        if not db.execute("SELECT FROM pg_database WHERE datname = 'released'").rowcount:
            db.execute("CREATE DATABASE released")
    url = urlsplit(settings.postgres_url)._replace(path="/released").geturl()
    settings = settings.model_copy(update={"postgres_url": url})
    release.matchdeck(settings, "migrate")
    return settings


def warm_up(server: servers.Service, requests: list[bytes]) -> None:
    """Each token is verified once before the clock starts, as it would be by a deck read."""
    while requests:
        requests = requests[wrk(server.url, requests, 2).requests :]


def rivals(settings: Settings, traffic: Traffic, seconds: int) -> Iterator[tuple[str, Load]]:
    with servers.Service(settings, "benchmarks.support.swipe_rivals") as server:
        warm_up(server, traffic.textbook("/sign-in", traffic.swipers))
        wrk(server.url, traffic.textbook("/textbook", 5_000), 1)
        yield "empty route", wrk(server.url, traffic.textbook("/empty", 1_000), seconds)
        yield TEXTBOOK, fresh(server, traffic.textbook("/textbook", 5_000 * seconds), seconds)


def released(settings: Settings, traffic: Traffic, seconds: int) -> Iterator[tuple[str, Load]]:
    with release.api(settings) as server:
        warm_up(server, traffic.singles(traffic.swipers))
        yield release.COMMIT, fresh(server, traffic.singles(15_000 * seconds), seconds)
        batches = traffic.batches(3_000 * seconds, BATCH)
        yield f"{release.COMMIT}, {IN_BATCHES}", fresh(server, batches, seconds)


def ours(settings: Settings, traffic: Traffic, seconds: int) -> Iterator[tuple[str, Load]]:
    """`matchdeck serve` as it comes, with its worker and the default plan."""
    with servers.api(settings) as server:
        warm_up(server, traffic.singles(traffic.swipers))
        count = 15_000 * seconds
        yield SINGLES, (top := fresh(server, traffic.singles(count), seconds))
        yield "ours, one hot profile", fresh(server, traffic.singles(count, hot=True), seconds)
        yield "ours, at 70%", fresh(server, traffic.singles(count), seconds, 0.7 * top.rate)
        yield f"ours, {IN_BATCHES}", fresh(server, traffic.batches(3_000 * seconds, BATCH), seconds)
        skips = server.metric("matchdeck_swipe_redis_skips_total")
        lag = server.metric("matchdeck_reconciler_lag_seconds")
        print(f"Trips to Redis skipped: {skips:.0f}. Reconciler lag at the end: {lag:.2f} s.")
        requests = traffic.singles(count)
        Redis(settings.home).stop()
        yield "ours, Redis down", fresh(server, requests, seconds)
        Redis(settings.home).start()


def fresh(server: servers.Service, requests: list[bytes], seconds: int, rate: float = 0) -> Load:
    load = wrk(server.url, requests, seconds, rate=rate)
    if load.requests > len(requests):
        raise SystemExit("The server outran the prepared requests, and got repeats. Prepare more.")
    return load


def report(results: dict[str, list[Load]]) -> None:
    print("| | swipes a second | range | x textbook | p50, ms | p99, ms | failures |")
    print("|---|---|---|---|---|---|---|")
    textbook = statistics.median(load.rate for load in results[TEXTBOOK])
    for name, loads in results.items():
        rates = [load.rate * (BATCH if name.endswith(IN_BATCHES) else 1) for load in loads]
        rate = statistics.median(rates)
        p50 = statistics.median(load.p50_ms for load in loads)
        p99 = statistics.median(load.p99_ms for load in loads)
        print(
            f"| {name} | {rate:,.0f} | {min(rates):,.0f} to {max(rates):,.0f} "
            f"| {rate / textbook:.1f} | {p50:.1f} | {p99:.1f} "
            f"| {sum(load.failures for load in loads)} |"
        )


def main(
    stored: int = 10_000_000, seconds: int = 6, rounds: int = 3, home: Path | None = None
) -> None:
    """Reports the median of the rounds. --home keeps the stored swipes for another run."""
    with servers.installation(home) as settings:
        old_settings = released_settings(settings)
        traffic = prepared(settings, stored, is_release=False)
        old_traffic = prepared(old_settings, stored, is_release=True)
        results = defaultdict(list)
        for _ in range(rounds):
            for name, load in (
                *rivals(settings, traffic, seconds),
                *released(old_settings, old_traffic, seconds),
                *ours(settings, traffic, seconds),
            ):
                results[name].append(load)
        if results:
            report(results)


if __name__ == "__main__":
    typer.run(main)

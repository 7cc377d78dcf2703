"""The fault run: swipes go through two API processes while one thing after another is killed.

`run` takes any stores and any faults, so a failover can be put through the same audit.
"""

import asyncio
import random
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from typing import NamedTuple

import typer

from benchmarks.support import rows
from benchmarks.support.audit import audit
from benchmarks.support.swipers import Sent, Swipers
from infra.app.file import Plan
from infra.local.postgres import Postgres
from infra.local.redis import Redis
from infra.local.server import Server
from infra.settings import Settings
from infra.store.postgres import connect
from infra.store.redis import connect_redis
from tests.support import servers

SETTLING_SECONDS = 60  # a killed worker's claim on its events has to run out


class Deployment(NamedTuple):
    settings: Settings
    apis: Sequence[servers.Service]
    worker: servers.Service


Fault = Callable[[Deployment], None]
"""Breaks something, and returns once it is mended or replaced. Swipes go on meanwhile."""


class Report(NamedTuple):
    sent: int
    acknowledged: int
    matches: int
    statuses: Counter[int]  # of every attempt; 0 is a failed connection
    broken: dict[str, int]

    @property
    def passed(self) -> bool:
        return not any(self.broken.values()) and set(self.statuses) <= {0, 200, 503}


def restart(service: servers.Service) -> None:
    service.kill()
    service.start()


def crash(server: Server) -> None:
    servers.kill(server)
    time.sleep(1)
    server.start()


def flush_redis(deployment: Deployment) -> None:
    with connect_redis(deployment.settings) as redis:
        for _ in range(20):
            redis.flushall()
            time.sleep(0.02)


FAULTS: dict[str, Fault] = {
    "kill an API process": lambda d: restart(d.apis[0]),
    "kill Redis": lambda d: crash(Redis(d.settings.home)),
    "kill the worker": lambda d: restart(d.worker),
    "kill Postgres": lambda d: crash(Postgres(d.settings.home)),
    "flush Redis": flush_redis,
}


def run(
    settings: Settings, faults: Mapping[str, Fault], swipes: int = 100_000, pairs: int = 5_000
) -> Report:
    """The database must be migrated and empty. Each fault gets an equal share of the swipes."""
    moments = plan(settings, swipes, pairs)
    sent = [swipe for moment in moments for swipe in moment]
    apis = [servers.api(settings, "--no-worker") for _ in range(2)]
    deployment = Deployment(settings, apis, servers.worker(settings))
    swipers = Swipers([api.port for api in apis])
    with ExitStack() as running:
        for service in (*apis, deployment.worker):
            running.enter_context(service)
        for number, (name, fault) in enumerate(faults.items()):
            print(f"Swiping, and about to {name}.", flush=True)
            share = moments[number :: len(faults)]
            asyncio.run(strike(swipers, share, partial(fault, deployment)))
        broken, matches = settle(settings, sent)
    return Report(len(sent), sum(bool(s.reply) for s in sent), matches, swipers.statuses, broken)


async def strike(swipers: Swipers, moments: list[list[Sent]], fault: Callable[[], None]) -> None:
    """Start the fault in full flow, once a quarter of the swipes have left."""
    is_due = asyncio.Event()

    def flow() -> Iterator[list[Sent]]:
        yield from moments[: len(moments) // 4]
        is_due.set()
        yield from moments[len(moments) // 4 :]

    async def sabotage() -> None:
        await is_due.wait()
        await asyncio.to_thread(fault)

    await asyncio.gather(swipers.send(flow()), sabotage())


def plan(settings: Settings, swipes: int, pairs: int) -> list[list[Sent]]:
    """Lone swipes, and pairs who like each other in one moment. No card is swiped twice."""
    rng = random.Random(0)
    with connect(settings) as db:
        people = rows.add_people(db, int(3 * swipes**0.5))
    tokens = {person.id: person.token(settings) for person in people}
    ids, taken, moments = list(tokens), set[tuple[int, int]](), []
    supers = Counter[int]()
    while len(taken) < swipes:
        a, b = rng.sample(ids, 2)
        cards = [(a, b), (b, a)] if len(moments) < pairs else [(a, b)]
        if taken.isdisjoint(cards):
            taken.update(cards)
            decision = "like" if len(cards) == 2 else rng.choice(["like", "super", "pass", "pass"])
            supers[a] += decision == "super"
            if decision == "super" and supers[a] > Plan().supers_per_day:
                decision = "like"
            moments.append([Sent(*c, decision, tokens[c[0]], rng.random() < 0.75) for c in cards])
    rng.shuffle(moments)
    return moments


def settle(settings: Settings, sent: list[Sent]) -> tuple[dict[str, int], int]:
    """Give late matches and events their time. Returns the audit, and the number of matches."""
    deadline = time.monotonic() + SETTLING_SECONDS
    with connect(settings) as db:
        while any((broken := audit(db, sent)).values()) and time.monotonic() < deadline:
            time.sleep(0.5)
        return broken, len(db.execute("SELECT FROM pairs WHERE state = 'active'").fetchall())


def show(report: Report) -> None:
    print(
        f"{report.sent:,} swipes, {report.acknowledged:,} acknowledged, {report.matches:,} matches"
    )
    print(f"Attempts by status (0: connection failed): {dict(report.statuses)}")
    for name, count in report.broken.items():
        print(f"{count:6} {name}")


def main(swipes: int = 100_000, pairs: int = 5_000) -> None:
    with servers.installation() as settings:
        report = run(settings, FAULTS, swipes, pairs)
    show(report)
    raise SystemExit(0 if report.passed else "A promise was broken.")


if __name__ == "__main__":
    typer.run(main)

"""First decks, stored decks, and decks built a second in an ordinary city, beside the release.

The database is vacuumed, everyone has a behaviour record, and a model is in service. Decks a
second are counted with six reads at once, so today's builds are rushed and pick from a smaller
sample. Builds that fall back to the simple order are not counted.
"""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import httpx
import numpy as np
import typer

from benchmarks.deck_reads import DECK, Client
from benchmarks.support import ordinary_city, upgraded
from benchmarks.support.wrk import request, wrk
from features import behaviour
from infra.settings import Settings
from infra.store import keys
from infra.store.postgres import connect
from infra.store.redis import connect_redis
from serving.auth import tokens
from tests.support import release, servers

PROMOTE = """
from benchmarks.support.model import reference_model
from infra.settings import load_settings
from infra.store import registry
from infra.store.postgres import connect
with connect(settings := load_settings()) as db:
    registry.promote(db, registry.add(db, reference_model(settings.home).encode(), {}))
"""
BY_A_MODEL = 'matchdeck_deck_build_seconds_count{order="model"}'
MIXED_AT = 17  # where a stored deck has the time of its last mixing, in 8 bytes
CONNECTIONS = 6


def give_behaviour(settings: Settings, *, is_release: bool) -> None:
    with connect(settings) as db:
        ids = [person for (person,) in db.execute("SELECT id FROM profiles")]
        random = np.random.default_rng(0)
        states = np.zeros(len(ids), behaviour.layout(8) if is_release else behaviour.STATE)
        for name in ("eagerness", "appeal", "taste", "style"):
            states[name] = random.normal(0, 0.4, states[name].shape)
        records = behaviour.encode(states).values.reshape(len(ids), -1)[:, int(is_release) :]
        db.execute("TRUNCATE person_features")
        with db.cursor().copy("COPY person_features (id, behaviour, demand) FROM STDIN") as copy:
            for person, record in zip(ids, records, strict=True):
                copy.write_row((person, record.tobytes(), random.exponential(0.3)))
        db.execute("VACUUM ANALYZE")


def fill(settings: Settings, people: int) -> None:
    writers = {"profiles": ordinary_city.write_profiles, "swipes": ordinary_city.write_swipes}
    for kind, write in writers.items():
        write(path := settings.home / f"{kind}.csv", people)
        release.matchdeck(settings, "import", kind, path)
    with connect(settings) as db:  # they have lived here for a while
        db.execute("UPDATE candidates SET listed_at = now() - random() * interval '1 year'")
        db.execute("VACUUM FULL candidates")
    release.python(settings, "-c", PROMOTE)
    give_behaviour(settings, is_release=True)


def warm_caches(settings: Settings) -> None:
    """As in a Postgres that has been running for a while."""
    with connect(settings) as db:
        db.execute("CREATE EXTENSION IF NOT EXISTS pg_prewarm")
        db.execute(
            "SELECT pg_prewarm(oid) FROM pg_class"
            " WHERE relnamespace = current_schema()::regnamespace AND relkind IN ('r', 'i')"
        )


def measure(
    settings: Settings, start: Callable[[Settings], servers.Service], viewers: int, seconds: int
) -> dict[str, float]:
    heavy = ordinary_city.subjects(range(ordinary_city.HEAVY_SWIPERS))
    everyone = ordinary_city.subjects(range(len(heavy), len(heavy) + 500 * seconds + viewers))
    figures = {}
    with start(settings) as server, connect_redis(settings) as redis:
        client = Client(settings, server)
        reads = [request("GET", DECK, tokens.issue(settings, subject)) for subject in everyone]
        warm_caches(settings)
        wrk(server.url, reads[::-1], 3, CONNECTIONS)  # loads the model, and opens connections
        time.sleep(2)  # for the builds that wrk left behind
        for group, who in {"": everyone[:viewers], ", 50,000 swipes": heavy}.items():
            cold, first, later = [], [], []
            who = who[: viewers // 2]
            while len(cold) < min(viewers // 2, 3 * len(who)):
                redis.flushall()
                cold += client.time(DECK, who)
            while len(first) < viewers:
                for name in redis.scan_iter(keys.deck("*"), count=1000):
                    redis.setrange(name, MIXED_AT, bytes(8))  # as the batch leaves it
                first += client.time(DECK, who)
                later += client.time(DECK, who * 2)
            kinds = {"First deck": cold, "A session's first read": first, "Later reads": later}
            figures |= {f"{kind}{group}, ms": np.median(times) for kind, times in kinds.items()}

        def built() -> float:
            lines = httpx.get(f"{server.url}/metrics", trust_env=False).text.splitlines()
            return sum(float(line.split()[-1]) for line in lines if line.startswith(BY_A_MODEL))

        redis.flushall()
        before, load = built(), wrk(server.url, reads, seconds, CONNECTIONS)
        figures["Decks built a second by the model"] = (built() - before) / load.seconds
        figures["Failures"] = load.failures
    return figures


def main(
    folder: Path = Path(".matchdeck/benchmarks"),
    people: int = 200_000,
    viewers: int = 100,
    seconds: int = 6,
    prepare: Annotated[bool, typer.Option(help="Only make the installations.")] = False,
) -> None:
    old, new = upgraded.prepare(
        folder / f"ordinary-city-{people}",
        lambda settings: fill(settings, people),
        lambda settings: give_behaviour(settings, is_release=False),
    )
    if prepare:
        return
    with servers.installation(new) as settings:
        ours = measure(settings, servers.api, viewers, seconds)
    with upgraded.released(old) as settings:
        theirs = measure(settings, release.api, viewers, seconds)
    print(f"| median | {release.COMMIT} | today |")
    for name, figure in ours.items():
        print(f"| {name} | {theirs[name]:.1f} | {figure:.1f} |")


if __name__ == "__main__":
    typer.run(main)

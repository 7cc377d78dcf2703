"""What an app's own fields cost: one city with ten attributes and three filters a person, beside
the same city with none. Each has the same swipes, and a model trained on them."""

import json
import random
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pyarrow as pa
import typer

from benchmarks.deck_reads import DECK, Client
from benchmarks.support.rows import skip_reconciling
from infra.app.store import adopt
from infra.settings import Settings
from infra.store.postgres import Connection, connect
from infra.store.redis import connect_redis
from matchdeck.demo import history, population
from matchdeck.demo.app import TastesWithGoals
from matchdeck.demo.seeding import load_people
from matchdeck.importing.swipes import import_swipes
from models import registry
from tests.support import servers
from tests.support.random_apps import as_toml

NUMBERS = {"height_cm": (140, 210), "drinks": (0, 30)}
CHOICES = {"goal": 4, "education": 5, "religion": 10, "smoking": 4}
LANGUAGES = [f"language {number}" for number in range(20)]
APP: dict[str, dict[str, Any]] = {
    **{name: {"type": "number", "min": low, "max": high} for name, (low, high) in NUMBERS.items()},
    **{
        n: {"type": "choice", "options": [f"option {o}" for o in range(k)]}
        for n, k in CHOICES.items()
    },
    "languages": {"type": "choices", "options": LANGUAGES},
    "verified": {"type": "flag"},
    "no_children": {"type": "flag"},
}
APP = {name: table | {"filter": True} for name, table in APP.items()} | {"sunday": {"type": "text"}}
RARE = {"height_cm": {"min": 208}, "religion": ["option 9"], "languages": LANGUAGES[-1:]}
RARE_VIEWERS = 20


def answers(rng: random.Random) -> dict[str, Any]:
    return {
        **{name: rng.randint(*ends) for name, ends in NUMBERS.items()},
        **{name: rng.choice(APP[name]["options"]) for name in CHOICES},
        "languages": [LANGUAGES[rng.random() < 0.2], *rng.sample(LANGUAGES[2:], rng.randint(0, 2))],
        "verified": rng.random() < 0.8,
        "no_children": rng.random() < 0.8,
        "sunday": "The market, then a lunch that lasts until five.",
    }


def filters(rng: random.Random) -> dict[str, Any]:
    """Three, each of which lets about four in five through."""
    every: dict[str, Any] = {"languages": LANGUAGES[:1], "verified": True, "no_children": True}
    for name, (low, high) in NUMBERS.items():
        least = rng.randint(low, low + (high - low) // 5)
        every[name] = {"min": least, "max": least + (high - low) * 4 // 5}
    for name, count in CHOICES.items():
        every[name] = rng.sample(APP[name]["options"], round(0.8 * count))
    return {name: every[name] for name in rng.sample(list(every), 3)}


def populate(settings: Settings, db: Connection, count: int, has_attributes: bool) -> None:
    people, rng = population.generate(count, place="Paris"), random.Random(0)
    values = [answers(rng) for _ in range(count)]
    ids = load_people(db, people).tolist()
    tastes = TastesWithGoals(people, pa.array([each["goal"] for each in values]))
    import_swipes(db, history.generate(tastes, per_person=5))
    if has_attributes:
        path = settings.home / "app.toml"
        path.write_text(as_toml(APP))
        adopt(db, settings.model_copy(update={"app": path}))
        wanted = [RARE if index < RARE_VIEWERS else filters(rng) for index in range(count)]
        db.execute(
            "UPDATE profiles SET (attributes, filters) = (a, f)"
            " FROM unnest(%s::bigint[], %s::jsonb[], %s::jsonb[]) given (person, a, f)"
            " WHERE id = person",
            [ids, list(map(json.dumps, values)), list(map(json.dumps, wanted))],
        )
    db.execute("UPDATE candidates SET listed_at = '-infinity'")  # nobody has changed lately
    db.execute("VACUUM FULL profiles, candidates")
    db.execute("VACUUM ANALYZE")
    skip_reconciling(db)


def run_job(settings: Settings, job: str) -> float:
    """Seconds for the whole command."""
    command, started = [sys.executable, "-m", "matchdeck", "run", job], time.perf_counter()
    subprocess.run(command, env=servers.environment(settings), check=True, stdout=sys.stderr)
    return time.perf_counter() - started


def report(name: str, none: float, ten: float) -> None:
    print(f"| {name} | {none:.1f} | {ten:.1f} | {ten / none:.2f} |", flush=True)


def read_decks(cities: list[Settings], stack: ExitStack, viewers: int) -> None:
    """The two cities take turns, so that a slow moment costs both."""
    clients = [Client(city, stack.enter_context(servers.api(city))) for city in cities]
    subjects = [f"demo-{index}" for index in range(RARE_VIEWERS + viewers + 50)]
    rare, usual, warm_up = subjects[:RARE_VIEWERS], subjects[RARE_VIEWERS:-50], subjects[-50:]

    def times(who: list[str]) -> np.ndarray:
        return np.array([[client.time(DECK, [one])[0] for client in clients] for one in who])

    for city in cities:
        with connect_redis(city) as redis:
            redis.flushall()
    times(warm_up)
    report("Live build, median ms", *np.median(times(usual), axis=0))
    report("Deck read, median ms", *np.median(times(usual * 3), axis=0))
    report("Live build for a rare combination, most ms", *times(rare).max(axis=0))


def main(
    folder: Path = Path(".matchdeck/benchmarks"),
    people: int = 100_000,
    viewers: int = 300,
    batch: Annotated[bool, typer.Option(help="Time `matchdeck run decks`.")] = True,
    api: Annotated[bool, typer.Option(help="Time deck reads and live builds.")] = True,
) -> None:
    """The cities are built once, and kept in the folder."""
    with ExitStack() as stack:
        cities = []
        for name in ("none", "ten"):
            city = stack.enter_context(servers.installation(folder / f"attributes-{people}-{name}"))
            with connect(city) as db:
                if not db.execute("SELECT FROM profiles LIMIT 1").rowcount:
                    populate(city, db, people, has_attributes=name == "ten")
                if not registry.versions(db):
                    run_job(city, "train")
            cities.append(city)
        print("| | none | ten attributes | ratio |\n|---|---|---|---|")
        if batch:
            report("`run decks`, s", *(run_job(city, "decks") for city in cities))
        if api:
            read_decks(cities, stack, viewers)


if __name__ == "__main__":
    typer.run(main)

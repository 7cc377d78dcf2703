"""Every route and every command, on a small installation and on a large one.

The routes and their calls are those of the access tests, so a new route cannot be left out.
`demo`, `package` and `airflow` do not depend on an installation's size, and are not here.
"""

import statistics
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path
from typing import Annotated

import httpx
import typer
from pyarrow import csv

from benchmarks.support import servers
from benchmarks.support.lakes import populated
from infra.settings import Settings
from infra.store.postgres import connect
from matchdeck.demo import history, population
from matchdeck.demo.tastes import Tastes
from tests.support.routes import ROUTES
from tests.support.scene import Scene
from tests.support.world import World

ROUNDS = 7
COMMANDS = (
    *("--help", "token demo-1", "status", "up", "migrate", "explain demo-1 demo-2"),
    *("import profiles profiles.csv", "import swipes swipes.csv", "run train", "run maintain"),
    *("model list", "model report 2", "model predict swipes.csv", "model promote 2"),
    *("model compare 1 2", "experiment start 1 --share 0.1", "experiment report"),
    *("experiment stop", "model rollback"),
)


def time_routes(settings: Settings) -> dict[str, float]:
    """The median milliseconds of each, for a newcomer in the middle of the city."""
    samples = defaultdict(list)
    with connect(settings) as db, servers.api(settings) as server:
        world = World(settings, db, prefix=f"run-{time.time_ns()}")
        with httpx.Client(base_url=f"{server.url}/api/v1", timeout=60, trust_env=False) as api:
            for _ in range(ROUNDS):
                scene = Scene(api, world)
                for route in ROUTES:
                    reply = scene.call(route).raise_for_status()
                    samples[route.name].append(1000 * reply.elapsed.total_seconds())
    return {name: statistics.median(times) for name, times in samples.items()}


def time_commands(settings: Settings, commands: tuple[str, ...]) -> dict[str, float]:
    """Milliseconds for one run of each. The files hold 1,000 new people and their swipes."""
    crowd, prefix = population.generate(1000, place="Paris"), f"run-{time.time_ns()}-"
    csv.write_csv(crowd.table(prefix), settings.home / "profiles.csv")
    csv.write_csv(history.generate(Tastes(crowd), prefix=prefix), settings.home / "swipes.csv")
    times = {}
    for command in commands:
        start = time.perf_counter()
        subprocess.run(
            [sys.executable, "-m", "matchdeck", *command.split()],
            cwd=settings.home,
            env=servers.environment(settings),
            stdout=subprocess.DEVNULL,
            check=True,
        )
        times[f"matchdeck {command}"] = 1000 * (time.perf_counter() - start)
    return times


def main(
    folder: Path = Path(".matchdeck/benchmarks"),
    people: int = 1_000_000,
    decks: Annotated[bool, typer.Option(help="Also time `run decks`, which is long.")] = False,
) -> None:
    commands, results = (*COMMANDS, "run decks") if decks else COMMANDS, []
    for count in (1000, people):
        with populated(folder, "Paris", count, swipes_each=3, train=True) as settings:
            results.append(time_routes(settings) | time_commands(settings, commands))
    print(f"| ms | 1,000 people | {people:,} people |")
    for name, small in results[0].items():
        print(f"| `{name}` | {small:,.1f} | {results[1][name]:,.1f} |")


if __name__ == "__main__":
    typer.run(main)

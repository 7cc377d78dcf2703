"""Every route and every command, on a small installation and on a large one.

The routes and their calls are those of the access tests, so a new route cannot be left out.
`demo`, `package` and `airflow` read no installation's data, and are timed once.
"""

import statistics
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

import typer
from pyarrow import csv

from benchmarks.support.lakes import populated
from infra.settings import Settings
from infra.store.postgres import connect
from matchdeck.demo import history, population
from matchdeck.demo.tastes import Tastes
from tests.support import servers
from tests.support.commands import COMMAND
from tests.support.routes import ROUTES
from tests.support.scene import Scene
from tests.support.world import World

ROUNDS = 7
COMMANDS = (
    *("--help", "token demo-1", "status", "migrate", "explain demo-1 demo-2"),
    *("import profiles profiles.csv", "import swipes swipes.csv", "run train"),
    *("model list", "model report 2", "model predict swipes.csv", "model promote 2"),
    *("model compare 1 2", "experiment start 1 --share 0.1", "experiment report"),
    *("experiment stop", "model rollback", "run decks"),
    *("run maintain", "down", "up"),
)
FIRST_RUNS = """
    SELECT DISTINCT ON (job) job, date_part('epoch', finished_at - started_at)
    FROM job_runs WHERE started_at > to_timestamp(%s) ORDER BY job, id
"""


def time_routes(settings: Settings) -> dict[str, float]:
    """The median milliseconds of each, for a newcomer in the middle of the city."""
    samples = defaultdict(list)
    with connect(settings) as db, servers.api(settings) as server:
        world = World(settings, db, prefix=f"run-{time.time_ns()}")
        with server.client() as api:
            for _ in range(ROUNDS):
                scene = Scene(api, world)
                for route in ROUTES:
                    reply = scene.call(route).raise_for_status()
                    samples[route.name].append(1000 * reply.elapsed.total_seconds())
    return {name: statistics.median(times) for name, times in samples.items()}


def time_commands(settings: Settings) -> dict[str, float]:
    """Milliseconds for one run of each. The files hold 1,000 new people and their swipes."""
    crowd, prefix = population.generate(1000, place="Paris"), f"run-{time.time_ns()}-"
    csv.write_csv(crowd.table(prefix), settings.home / "profiles.csv")
    csv.write_csv(history.generate(Tastes(crowd), prefix=prefix), settings.home / "swipes.csv")
    times, since = {}, time.time()
    for command in ("serve", "worker"):
        start = time.perf_counter()
        with servers.Service(settings, "matchdeck", command):
            times[f"matchdeck {command}"] = 1000 * (time.perf_counter() - start)
    times |= {f"matchdeck {command}": time_command(settings.home, command) for command in COMMANDS}
    with connect(settings) as db:
        jobs = db.execute(FIRST_RUNS, [since])  # `ingest` and `features` had the files to take in
        return times | {f"the {job} job": 1000 * seconds for job, seconds in jobs}


def time_command(home: Path, command: str, *, stays: bool = False) -> float:
    """Until it ends; or, for one that `stays`, until it prints its address."""
    start = time.perf_counter()
    with subprocess.Popen(
        [*COMMAND, *command.split()],
        cwd=home,
        env=servers.environment(Settings(home=home, postgres_url="", redis_url="")),
        stdout=subprocess.PIPE,
    ) as process:
        for line in process.stdout:
            if stays and b"http://" in line:
                break
        else:
            assert process.wait() == 0, command
        milliseconds = 1000 * (time.perf_counter() - start)
        process.terminate()
    print(f"{command}: {milliseconds:,.0f} ms", file=sys.stderr)
    return milliseconds


def main(folder: Path = Path(".matchdeck/benchmarks"), people: int = 1_000_000) -> None:
    results = []
    for count in (1000, people):
        with populated(folder, "Paris", count, swipes_each=3, train=True) as settings:
            results.append(time_routes(settings) | time_commands(settings))
    print(f"| ms | 1,000 people | {people:,} people |")
    for name, small in results[0].items():
        print(f"| `{name}` | {small:,.1f} | {results[1][name]:,.1f} |", flush=True)
    with servers.installation() as new:
        for command in ("demo --users 1000 --no-serve", "package package", "airflow --port 0"):
            milliseconds = time_command(new.home, command, stays=command.startswith("airflow"))
            print(f"| `matchdeck {command}` | {milliseconds:,.1f} | |", flush=True)


if __name__ == "__main__":
    typer.run(main)

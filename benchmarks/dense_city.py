"""`matchdeck run decks` for one big city, cold and with default settings, beside the release.

Both start from one installation, which the release made and trained. Each has nothing new to
ingest, and both score with the same model.
"""

import json
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import psutil
import typer

from benchmarks.support import upgraded
from infra.settings import Settings
from infra.store.postgres import connect
from tests.support import commands, release, servers

POPULATE = """
import sys
from infra.settings import load_settings
from infra.store.postgres import connect
from tests.support.town import populate
with connect(load_settings()) as db:
    populate(db, int(sys.argv[1]), "Paris", swipes_each=3, days=28)
    db.execute("VACUUM ANALYZE")
"""
STAGES = """
    SELECT job, round(extract(epoch FROM finished_at - started_at))::int, counts FROM job_runs
    WHERE started_at > to_timestamp(%s) ORDER BY id
"""


def upgrade(settings: Settings) -> None:
    for job in ("ingest", "features"):
        commands.run(settings, "run", job).check_returncode()
    with connect(settings) as db:
        db.execute("VACUUM ANALYZE")


def run_decks(name: str, settings: Settings, environment: dict[str, str]) -> float:
    """Prints a row, and returns the seconds."""
    started, largest = time.time(), 0
    command = [*commands.COMMAND, "run", "decks"]
    process = psutil.Popen(command, env=environment, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            workers = (p for p in process.children(True) if "pyspark.daemon" in p.cmdline())
            largest = max([largest, *(worker.memory_info().rss for worker in workers)])
        time.sleep(0.5)
    seconds = time.time() - started
    if process.returncode:
        raise RuntimeError(f"The run of {name} failed.")
    with connect(settings) as db:
        runs = db.execute(STAGES, [started]).fetchall()
    stages = ", ".join(f"{job} {took}" for job, took, _ in runs)
    print(f"| {name} | {seconds:.0f} | {stages} | {largest / 2**20:.0f} MB |")
    print(json.dumps({job: counts for job, _, counts in runs[2:]}), flush=True)
    return seconds


def main(
    folder: Path = Path(".matchdeck/benchmarks"),
    people: int = 1_000_000,
    prepare: Annotated[bool, typer.Option(help="Only make the installations.")] = False,
    rival: Annotated[bool, typer.Option(help="Time the release too.")] = True,
) -> None:
    def fill(settings: Settings) -> None:
        release.python(settings, "-c", POPULATE, str(people))
        release.matchdeck(settings, "run", "train")

    old, new = upgraded.prepare(folder / f"dense-city-{people}", fill, upgrade)
    if prepare:
        return
    print("| | seconds | by job | largest Python worker |")
    with servers.installation(new) as settings:
        ours = run_decks("today", settings, servers.environment(settings))
    if rival:
        with upgraded.released(old) as settings:
            theirs = run_decks(release.COMMIT, settings, release.environment(settings))
        print(f"{theirs / ours:.2f} times as fast")


if __name__ == "__main__":
    typer.run(main)

"""Decks for people spread over France: `matchdeck run decks` beside the textbook job.

Each side is one cold command with default settings, from Postgres to Redis. The textbook has our
Spark settings, our model, and our `ingest`, `features` and `load`. It also gets lleaves to score
with and, in one of its two runs, our scoring budget. The headline is against the faster run.
"""

import sys
import time
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.support.lakes import populated
from benchmarks.support.model import compile_with_lleaves, reference_model
from infra.settings import Settings
from tests.support import commands

TEXTBOOK = [sys.executable, "-m", "benchmarks.support.textbook_decks"]


def seconds(settings: Settings, command: list[str]) -> float:
    started = time.perf_counter()
    done = commands.run(settings, command=command)
    if done.returncode:
        raise RuntimeError(done.stderr[-3000:])
    return time.perf_counter() - started


def main(
    folder: Path = Path(".matchdeck/benchmarks"),
    people: int = 50_000,
    prepare: Annotated[bool, typer.Option(help="Only make the installation.")] = False,
) -> None:
    library = str(compile_with_lleaves(reference_model(folder), folder).resolve())
    with populated(folder, "FR", people, swipes_each=30) as settings:
        if prepare:
            return
        budgets = {f"the nearest {settings.scoring_budget}": settings.scoring_budget, "all": 0}
        # Forced, or `load` would refuse decks that differ so much from the textbook's last.
        ours = seconds(settings, [*commands.COMMAND, "run", "decks", "--force"])
        print(f"| | seconds | against ours |\n| Matchdeck | {ours:.0f} | 1 |", flush=True)
        for name, budget in budgets.items():
            theirs = seconds(settings, [*TEXTBOOK, library, str(budget)])
            print(f"| Textbook, scoring {name} | {theirs:.0f} | {theirs / ours:.1f}x |", flush=True)


if __name__ == "__main__":
    typer.run(main)

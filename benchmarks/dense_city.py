"""The deck pipeline with default settings, on one city and then on ten times the people."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated

import psutil
import typer

from benchmarks.support.lakes import populated, timed

JOBS = ("pools", "score", "allocate", "load")


@contextmanager
def worker_memory() -> Iterator[list[int]]:
    """Samples of the resident bytes of each of Spark's Python workers."""
    samples, done = [0], threading.Event()

    def watch() -> None:
        while not done.wait(0.5):
            for child in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    if "pyspark.daemon" in child.cmdline():
                        samples.append(child.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    yield samples
    done.set()


def main(
    folder: Path = Path(".matchdeck/benchmarks"),
    people: int = 100_000,
    prepare: Annotated[bool, typer.Option(help="Only build the two lakes.")] = False,
):
    totals = []
    for count, is_warm_up in ((people // 20, True), (people, False), (10 * people, False)):
        with populated(folder, "Paris", count, swipes_each=3) as settings:
            if prepare:
                continue
            with worker_memory() as memory:
                seconds, counts = timed(settings, *JOBS)
        if not is_warm_up:
            totals.append(sum(seconds.values()))
            rate = counts["load"]["decks"] / totals[-1] / (os.cpu_count() or 1)
            print(f"{count:,} people: {totals[-1]:.0f} s {seconds}, {rate:.0f} decks/s a core,")
            print(f"  largest worker {max(memory) / 2**20:.0f} MB, {counts}", flush=True)
    if totals:
        print(f"ten times the people take {totals[1] / totals[0]:.1f} times as long")


if __name__ == "__main__":
    typer.run(main)

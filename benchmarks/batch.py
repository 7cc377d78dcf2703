"""Decks for people spread over France, scoring every eligible pair: ours beside the textbook.

Both go from the lake's tables to a Delta table of decks, in one started Spark, and rank by the
chance of a match. The JVM compiles for its first minutes, so each is timed once warm: ours after
five runs, and the textbook after one, which takes about as long.
"""

import statistics
import time
from datetime import datetime
from functools import partial
from pathlib import Path

import typer
from pyspark.sql import functions as F

from benchmarks.support.lakes import populated, timed
from benchmarks.support.model import compile_with_lleaves, lleaves_raw, reference_model
from benchmarks.support.textbook_decks import textbook_decks
from spark_jobs.core.lake import Lake, Table
from spark_jobs.core.session import spark_session
from spark_jobs.tables import DECKS

JOBS = ("pools", "score", "allocate")
WARM_UPS = 5
PLAIN = {"scoring_budget": 0, "congestion": 0, "jitter": 0, "reserved_every": 0}
RIVAL = Table("textbook_decks", "viewer bigint, cards array<bigint>", people=("viewer",))


def main(folder: Path = Path(".matchdeck/benchmarks"), people: int = 50_000, rivals: bool = True):
    model = reference_model(folder)
    library = compile_with_lleaves(model, folder).resolve()
    with populated(folder, "FR", people, swipes_each=30) as defaults:
        settings = defaults.model_copy(update=PLAIN)
        totals = []
        for run in range(1, 2 * WARM_UPS + 1):
            seconds, counts = timed(settings, *JOBS)
            totals.append(sum(seconds.values()))
            print(f"run {run}: {totals[-1]:.1f} s", seconds, flush=True)
        ours = statistics.median(totals[WARM_UPS:])
        print(f"ours: {ours:.1f} s", counts, flush=True)
        if not rivals:
            return

        lake = Lake(spark_session(settings), settings)
        commit = lake.last_commit(DECKS)
        now = datetime.fromisoformat(commit.metadata["as_of"]).timestamp()
        scorers = {
            "lleaves, to warm up": partial(lleaves_raw, library),
            "lleaves": partial(lleaves_raw, library),
            "Booster.predict": lambda rows: model.booster.predict(
                rows, raw_score=True, num_threads=1
            ),
        }
        for name, raw in scorers.items():
            start = time.perf_counter()
            lake.overwrite(RIVAL, textbook_decks(lake, model, raw, now, settings.deck_size))
            theirs = time.perf_counter() - start
            print(f"textbook with {name}: {theirs:.0f} s, {theirs / ours:.1f}x ours", flush=True)

        both = lake.read(RIVAL).toDF("viewer", "theirs").join(lake.read(DECKS), "viewer", "left")
        shared = F.sum(F.size(F.array_intersect("theirs", "cards"))) / F.sum(F.size("theirs"))
        print(f"cards in common: {both.select(shared).collect()[0][0]:.4%}")


if __name__ == "__main__":
    typer.run(main)

"""One score on one thread: the mask scorer beside `Booster.predict` and lleaves.

The pairs are those of a real tile. The rivals are timed on a matrix that is ready for them;
our time includes folding each person's masks, and in the last row computing every feature too.
"""

import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import typer

from benchmarks.support.model import compile_with_lleaves, lleaves_raw, reference_model
from features import catalog
from features.people import People
from features.ragged import Array
from matchdeck.simulation.compare import warmed_up
from models.decks.builder import blocks
from models.decks.pairs import allowed_pairs
from models.scoring import scorer
from models.scoring.rankers import MaskRanker


class Pairs(NamedTuple):
    viewers: People
    candidates: People


def eligible_pairs(viewers: People, pool: People) -> Pairs:
    rows, columns = np.nonzero(allowed_pairs(viewers, pool))
    return Pairs(viewers[rows], pool[columns])


def best_of(runs: int, work: Callable[[], list[Array]]) -> tuple[float, Array]:
    """Nanoseconds a score, and the scores."""
    seconds = []
    for _ in range(runs):
        start = time.thread_time()
        parts = work()
        seconds.append(time.thread_time() - start)
    scores = np.concatenate(parts)
    return min(seconds) / len(scores) * 1e9, scores


def main(folder: Path = Path(".matchdeck/benchmarks"), people: int = 5000, viewers: int = 1200):
    model = reference_model(folder)
    library, ranker = compile_with_lleaves(model, folder), MaskRanker(model)
    market, _ = warmed_up(people, seed=1)
    pool = market.people()
    tile = [eligible_pairs(pool[rows], pool) for rows in blocks(pool[:viewers], seed=0)]
    matrices = [catalog.matrix(model.features, each.viewers, each.candidates) for each in tile]
    ready = [np.ascontiguousarray(matrix, float) for matrix in matrices]
    tables, persons = ranker.tables, catalog.matrix(model.features, pool, pool).T
    paired = [matrix.T[tables.lookups["pair"].columns] for matrix in matrices]

    def masks() -> list[Array]:
        sides = tables.lookups["viewer"], tables.lookups["candidate"]
        a, b = (scorer.fold(side, persons[side.columns]) for side in sides)
        return [
            scorer.raw_scores(tables, (a, each.viewers.rows), (b, each.candidates.rows), values)
            for each, values in zip(tile, paired, strict=True)
        ]

    def from_people() -> list[Array]:
        fresh = market.people()
        return [ranker(fresh[each.viewers.rows], fresh[each.candidates.rows]) for each in tile]

    predict = model.booster.predict
    textbook, expected = best_of(
        2, lambda: [predict(m, raw_score=True, num_threads=1) for m in ready]
    )
    lleaves, compiled = best_of(5, lambda: [lleaves_raw(library, m) for m in ready])
    ours, scores = best_of(5, masks)
    whole, _ = best_of(5, from_people)
    error = max(np.abs(scores - expected).max(), np.abs(compiled - expected).max())
    print(f"{len(scores):,} pairs; the largest difference from LightGBM is {error:.1e}")
    print("| scorer | ns a score | against Booster.predict | against lleaves |")
    rows = {"Booster.predict": textbook, "lleaves": lleaves, "masks": ours, "with features": whole}
    for name, ns in rows.items():
        print(f"| {name} | {ns:.0f} | {textbook / ns:.1f}x | {lleaves / ns:.1f}x |")


if __name__ == "__main__":
    typer.run(main)

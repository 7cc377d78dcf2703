"""One score on one thread: the mask scorer beside `Booster.predict` and lleaves.

The pairs are those that retrieval picks in a real tile. Each scorer is timed twice: on features
that are ready for it, and from the people, computing every feature by the same code. The second
is what a job gets, and so is the headline.
"""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import typer

from benchmarks.support.model import compile_with_lleaves, lleaves_raw, reference_model
from features import catalog
from features.people import People
from features.ragged import Array
from matchdeck.simulation.compare import warmed_up
from matchdeck.simulation.market import DEFAULTS
from models.decks.builder import blocks
from models.decks.options import DeckOptions
from models.decks.pairs import allowed_pairs
from models.decks.retrieval import retrieve
from models.scoring import scorer
from models.scoring.rankers import BoosterRanker, MaskRanker, Ranker


class Pairs(NamedTuple):
    viewers: People
    candidates: People


def retrieved(viewers: People, pool: People) -> Pairs:
    allowed, demand = allowed_pairs(viewers, pool), np.zeros(len(pool), np.float32)
    options = DeckOptions.of(DEFAULTS, 0)
    rows, columns = np.nonzero(retrieve(viewers, pool, allowed, allowed & False, demand, options))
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


def main(folder: Path = Path(".matchdeck/benchmarks"), people: int = 5000, viewers: int = 2400):
    model = reference_model(folder)
    library, ranker = compile_with_lleaves(model, folder), MaskRanker(model)
    market, _ = warmed_up(people, seed=1)
    pool = market.people()
    tile = [retrieved(pool[rows], pool) for rows in blocks(pool[:viewers], seed=0)]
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

    def by_lleaves(viewers: People, candidates: People) -> Array:
        rows = catalog.matrix(model.features, viewers, candidates)
        return model.probability(lleaves_raw(library, rows))

    def from_people(scorer: Ranker) -> list[Array]:
        fresh = People(columns, pool.now)
        return [scorer(fresh[each.viewers.rows], fresh[each.candidates.rows]) for each in tile]

    predict, columns = model.booster.predict, {**market.columns, "behaviour": pool.behaviour}
    scorers = {
        "Booster.predict": (
            lambda: [predict(m, raw_score=True, num_threads=1) for m in ready],
            BoosterRanker(model),
        ),
        "lleaves": (lambda: [lleaves_raw(library, m) for m in ready], by_lleaves),
        "Mask scorer": (masks, ranker),
    }
    print("| ns a score | features ready | from people |")
    scores, totals = [], []
    for runs, (name, (on_matrix, on_people)) in zip((1, 5, 5), scorers.items(), strict=True):
        alone, raw = best_of(runs, on_matrix)
        totals.append(best_of(runs, partial(from_people, on_people))[0])
        scores.append(raw)
        print(f"| {name} | {alone:.0f} | {totals[-1]:.0f} |")
    error = np.abs(np.array(scores) - scores[0]).max()
    print(f"{len(raw):,} pairs; the largest difference from LightGBM is {error:.1e}")
    print(f"{min(totals[:-1]) / totals[-1]:.1f} times as fast as the best other, from people")


if __name__ == "__main__":
    typer.run(main)

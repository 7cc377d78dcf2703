"""What the scoring budget and the pool cap cost in matches, against scoring everyone in a city.

Decks come from the real jobs and a trained model. Matches are then counted with the hidden
tastes, under the standard market's attention: rank k and place k each get 1/k. Admirers are left
out of the count, since they skip both limits and would flatter them.
"""

from pathlib import Path

import numpy as np
import typer

from benchmarks.support.lakes import populated, timed
from features.ragged import Array
from features.vocabulary import Source
from infra.settings import Settings
from infra.store.postgres import connect
from matchdeck.demo import population
from matchdeck.demo.tastes import Tastes
from matchdeck.importing.subjects import Subjects
from matchdeck.simulation.market import places
from spark_jobs.core.arrow import to_ragged
from spark_jobs.core.lake import Lake
from spark_jobs.core.session import spark_session
from spark_jobs.tables import DECKS

DRAWS = 30


def expected_matches(settings: Settings, ids: Array, tastes: Tastes) -> float:
    """`ids` are the people's, in the order of `tastes`."""
    table = Lake(spark_session(settings), settings).read(DECKS).toArrow()
    cards, rows = to_ragged(table["cards"], "<i8").flatten()
    is_asked = to_ragged(table["sources"], "u1").values != Source.LIKER
    cards, rows, by_id = cards[is_asked], rows[is_asked], np.argsort(ids)
    viewers, candidates = (
        by_id[np.searchsorted(ids[by_id], side)]
        for side in (table["viewer"].to_numpy()[rows], cards)
    )
    rank = places(rows)
    likes = tastes.like_probability(viewers, candidates) / rank
    returns = tastes.like_probability(candidates, viewers)
    inbox = np.lexsort((-returns, candidates))
    candidates, likes, returns = candidates[inbox], likes[inbox], returns[inbox]
    random, total = np.random.default_rng(0), 0.0
    for _ in range(DRAWS):
        sent = np.flatnonzero(random.random(len(likes)) < likes)
        total += (returns[sent] / places(candidates[sent])).sum()
    return total / DRAWS


def main(folder: Path = Path(".matchdeck/benchmarks"), people: int = 100_000) -> None:
    crowd, results = population.generate(people, place="Paris"), []
    with populated(folder, "Paris", people, swipes_each=30, train=True) as defaults:
        with connect(defaults) as db:
            ids = Subjects(db).ids(crowd.subjects()).to_numpy()
        print("| scored for each viewer | seconds | expected matches | share |")
        for budget in (0, 2000, defaults.scoring_budget):
            settings = defaults.model_copy(update={"scoring_budget": budget})
            seconds = sum(timed(settings, "pools", "score", "allocate")[0].values())
            results.append(expected_matches(settings, ids, Tastes(crowd)))
            matches = f"{results[-1]:,.0f} | {results[-1] / results[0]:.1%}"
            print(f"| {budget or 'Everyone'} | {seconds:.0f} | {matches} |", flush=True)


if __name__ == "__main__":
    typer.run(main)

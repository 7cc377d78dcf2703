"""What the scoring budget costs in matches, against scoring everyone, in one city.

Decks come from the real builder, allocator and a trained model. Matches are then counted with
the hidden tastes, under the standard market's attention: rank k and place k each get 1/k.
"""

import numpy as np
import typer

from features.ragged import Ragged
from matchdeck.demo.tastes import Tastes
from matchdeck.simulation.compare import trained_on, warmed_up
from matchdeck.simulation.policies import ours
from models.plan import Plan

DRAWS = 100


def expected_matches(decks: Ragged, tastes: Tastes) -> float:
    cards, viewers = decks.flatten()
    candidates, rank = cards["id"] - 1, 1 + np.arange(len(cards)) - decks.starts[viewers]
    likes = tastes.like_probability(viewers, candidates) / rank
    returns = tastes.like_probability(candidates, viewers)
    inbox = np.lexsort((-returns, candidates))
    candidates, likes, returns = candidates[inbox], likes[inbox], returns[inbox]
    random, total = np.random.default_rng(0), 0.0
    for _ in range(DRAWS):
        sent = np.flatnonzero(random.random(len(likes)) < likes)
        place = 1 + np.arange(len(sent)) - np.searchsorted(candidates[sent], candidates[sent])
        total += (returns[sent] / place).sum()
    return total / DRAWS


def main(people: int = 30_000) -> None:
    market, swipes = warmed_up(people, seed=0, place="Paris")
    ranker, everyone, results = trained_on(swipes), market.people(), {}
    for budget in (0, 2000, 1000, 500):
        decks = ours(everyone, everyone, ranker, Plan(market.day, budget=budget))
        results[budget] = expected_matches(decks, market.tastes)
        share = results[budget] / results[0]
        print(f"| {budget or 'everyone'} | {results[budget]:,.0f} | {share:.1%} |", flush=True)


if __name__ == "__main__":
    typer.run(main)

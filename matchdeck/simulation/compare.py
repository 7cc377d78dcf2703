"""Every policy, from the same start, in markets drawn from several seeds."""

from copy import deepcopy
from datetime import UTC, datetime

import numpy as np

from features.ragged import Array
from matchdeck.demo import population
from matchdeck.demo.tastes import Tastes
from matchdeck.simulation.market import Market
from matchdeck.simulation.policies import POLICIES, ours
from models.learning import examples, fitting
from models.learning.metrics import gini
from models.scoring.rankers import Ranker, fastest, simple_order

START = datetime(2027, 1, 1, tzinfo=UTC)
WARM_UP_DAYS = 3


def warmed_up(people: int, seed: int) -> tuple[Market, Array]:
    """A market after its first days, which have no model, and their swipes as examples."""
    crowd = population.generate(people, seed=seed, place="Lyon", now=START)
    market = Market(Tastes(crowd, seed), seed)
    days = [market.play_day(ours, simple_order) for _ in range(WARM_UP_DAYS)]
    return market, examples.in_order(np.concatenate(days))


def trained_on(swipes: Array) -> Ranker:
    return fastest(fitting.fit(swipes, fitting.choose(swipes)))


def compare(people: int, days: int, seed: int) -> dict[str, dict[str, float]]:
    """What each policy makes of the days after the warm-up, all with one trained model."""
    start, swipes = warmed_up(people, seed)
    ranker = trained_on(swipes)
    results = {}
    for name, policy in POLICIES.items():
        market = deepcopy(start)
        for _ in range(days):
            market.play_day(policy, ranker)
        matches = market.matches() - start.matches()
        results[name] = {
            "matches": float(matches.sum() / 2),
            "gini": gini(matches),
            "with_none": float(np.mean(matches == 0)),
        }
    return results

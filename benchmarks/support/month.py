"""Weeks of the closed-loop market under the shipped policy. It runs on the release's code too."""

import json

import numpy as np
import typer

from features.ragged import Array
from matchdeck.simulation.compare import trained_on, warmed_up
from matchdeck.simulation.policies import ours

EXAMPLES_A_DAY = 60_000  # a sample, for the model that is trained anew each week


def main(people: int, days: int, seed: int) -> None:
    """Prints a line of JSON a week, with the totals since the warm-up."""
    market, swipes = warmed_up(people, seed)
    random, start = np.random.default_rng(seed), market.matches()
    week = [_sample(swipes, 3 * EXAMPLES_A_DAY, random)]
    for day in range(days):
        if day % 7 == 0:
            ranker, week = trained_on(np.concatenate(week)), []
        week.append(_sample(market.play_day(ours, ranker), EXAMPLES_A_DAY, random))
        if (day + 1) % 7 == 0 or day + 1 == days:
            matches = market.matches() - start
            totals = {"matches": int(matches.sum() // 2), "with_none": np.mean(matches == 0)}
            print(json.dumps({"day": day + 1, **totals}), flush=True)


def _sample(swipes: Array, count: int, random: np.random.Generator) -> Array:
    return swipes[np.sort(random.permutation(len(swipes))[:count])]


if __name__ == "__main__":
    typer.run(main)

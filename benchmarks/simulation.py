"""The closed-loop market under each policy, with 95% intervals over seeds."""

from collections.abc import Iterable

import numpy as np
import typer

from matchdeck.simulation.compare import compare
from matchdeck.simulation.policies import POLICIES
from models.learning import intervals


def interval(samples: Iterable[float]) -> tuple[float, float]:
    mean = intervals.mean(np.fromiter(samples, float))
    return mean.value, (mean.high or mean.value) - mean.value


def main(people: int = 8000, days: int = 5, seeds: int = 5) -> None:
    runs = [compare(people, days, seed) for seed in range(seeds)]
    print("| policy | matches | against like probability | Gini of matches | people with none |")
    for name in POLICIES:
        own = [run[name] for run in runs]
        ratios = (run[name]["matches"] / run["like_probability"]["matches"] for run in runs)
        cells = [
            "{:,.0f} ± {:,.0f}".format(*interval(each["matches"] for each in own)),
            "{:.2f} ± {:.2f}".format(*interval(ratios)),
            "{:.3f} ± {:.3f}".format(*interval(each["gini"] for each in own)),
            "{:.1%} ± {:.1%}".format(*interval(each["with_none"] for each in own)),
        ]
        print(f"| {name.replace('_', ' ')} | {' | '.join(cells)} |")


if __name__ == "__main__":
    typer.run(main)

"""The closed-loop market: under each policy, or for a month beside the release."""

import json
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from infra.settings import Settings
from matchdeck.simulation.compare import compare
from matchdeck.simulation.policies import POLICIES
from models.learning import intervals
from tests.support import release

MONTH = Path(__file__).parent / "support" / "month.py"


def interval(samples: Iterable[float]) -> tuple[float, float]:
    mean = intervals.mean(np.fromiter(samples, float))
    return mean.value, (mean.high or mean.value) - mean.value


def policies(people: int, days: int, seeds: int) -> None:
    """The others share our model, and score every eligible pair. Intervals are 95%, over seeds."""
    runs = [compare(people, days, seed) for seed in range(seeds)]
    rivals = POLICIES.keys() - {"ours"}
    best = max(rivals, key=lambda name: sum(run[name]["matches"] for run in runs))
    print(f"| policy | matches | against {best} | Gini of matches | people with none |")
    for name in POLICIES:
        own = [run[name] for run in runs]
        ratios = (run[name]["matches"] / run[best]["matches"] for run in runs)
        cells = [
            "{:,.0f} ± {:,.0f}".format(*interval(each["matches"] for each in own)),
            "{:.2f} ± {:.2f}".format(*interval(ratios)),
            "{:.3f} ± {:.3f}".format(*interval(each["gini"] for each in own)),
            "{:.1%} ± {:.1%}".format(*interval(each["with_none"] for each in own)),
        ]
        print(f"| {name.replace('_', ' ')} | {' | '.join(cells)} |")


def beside_the_release(people: int, days: int) -> None:
    """Each learns, trains and builds decks with its own code, for the same people and visits."""
    command = [sys.executable, str(MONTH), str(people), str(days), "0"]
    environments = release.environment(Settings()), None
    runs = [subprocess.Popen(command, env=env, stdout=subprocess.PIPE) for env in environments]
    print(f"| days | matches: {release.COMMIT}, today | ratio | people with none |")
    for lines in zip(*(run.communicate()[0].splitlines() for run in runs), strict=True):
        old, new = map(json.loads, lines)
        print(
            f"| {new['day']} | {old['matches']:,}, {new['matches']:,}"
            f" | {new['matches'] / old['matches']:.3f}"
            f" | {old['with_none']:.1%}, {new['with_none']:.1%} |"
        )


def main(
    people: int = 0,
    days: int = 0,
    seeds: int = 3,
    month: Annotated[bool, typer.Option(help="28 days of 30,000, beside the release.")] = False,
) -> None:
    if month:
        beside_the_release(people or 30_000, days or 28)
    else:
        policies(people or 8000, days or 5, seeds)


if __name__ == "__main__":
    typer.run(main)

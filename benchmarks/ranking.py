"""How well the default model predicts later swipes, beside the usual baselines.

The earlier swipes go through `import`, `run train` and `model predict`. The baselines get the
same swipes, with like rates taken only from earlier days. Give a folder that holds profiles.csv
and swipes.csv, or leave it out for a synthetic population.
"""

import io
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import lightgbm
import numpy as np
import pandas as pd
import pyarrow as pa
import typer
from scipy.optimize import Bounds
from scipy.special import logit

from benchmarks.support.lakes import timed
from features.ragged import Array
from infra.store.postgres import connect
from matchdeck import predictions
from matchdeck.demo import history, population
from matchdeck.demo.tastes import Tastes
from matchdeck.importing.profiles import import_profiles
from matchdeck.importing.swipes import import_swipes
from models import registry
from models.learning import linear, metrics
from models.scoring.model import Model
from tests.support.servers import installation

SIDES = ["swiper", "target"]


def ours(profiles: Path | pa.Table, earlier: pd.DataFrame, later: pd.DataFrame) -> Array:
    with installation() as settings, connect(settings) as db:
        import_profiles(db, profiles)
        import_swipes(db, pa.Table.from_pandas(earlier[[*SIDES, "decision", "swiped_at"]]))
        print(*timed(settings, "train"))
        later[SIDES].to_csv(pairs := settings.home / "pairs.csv", index=False)
        output = io.StringIO()
        predictions.write(db, Model.decode(registry.artifact(db, 1)), pairs, "utf-8", output)
    return pd.read_csv(io.StringIO(output.getvalue()))["like_probability"].to_numpy()


def like_rates(earlier: pd.DataFrame, later: pd.DataFrame) -> tuple[Array, Array]:
    """For each swipe, the smoothed log-odds of its swiper's and its target's earlier days."""
    seen, unseen = [], []
    for side in SIDES:
        daily = earlier.groupby([side, "day"])["liked"].agg(["sum", "size"])
        before = daily.groupby(side).cumsum() - daily
        for known, counts in (
            (seen, earlier.join(before, on=[side, "day"])),
            (unseen, later.join(daily.groupby(side).sum(), on=side)),
        ):
            likes, swipes = counts[["sum", "size"]].fillna(0).to_numpy(float).T
            known.append(logit((likes + 2 * earlier["liked"].mean()) / (swipes + 2)))
    return np.column_stack(seen), np.column_stack(unseen)


def baselines(earlier: pd.DataFrame, later: pd.DataFrame) -> dict[str, Array]:
    (seen, unseen), liked = like_rates(earlier, later), earlier["liked"].to_numpy()
    terms = np.column_stack([seen, np.ones(len(seen))])
    weights = linear.regress(terms, liked, np.ones(3), Bounds(), np.zeros(len(seen)))
    trees = lightgbm.train({"objective": "binary", "verbose": -1}, lightgbm.Dataset(seen, liked))
    return {
        "The target's like rate": unseen[:, 1],
        "LightGBM with its defaults, on both like rates": np.asarray(trees.predict(unseen)),
        "Logistic regression on both like rates": unseen @ weights[:2],
    }


def main(
    folder: Annotated[Path | None, typer.Argument()] = None,
    test_from: Annotated[datetime | None, typer.Option(help="Default: the last tenth.")] = None,
    people: int = 20_000,
) -> None:
    if folder:
        profiles, swipes = folder / "profiles.csv", pd.read_csv(folder / "swipes.csv", dtype=str)
    else:
        crowd = population.generate(people)
        profiles, swipes = crowd.table(), history.generate(Tastes(crowd)).to_pandas()
    at = pd.to_datetime(swipes["swiped_at"], utc=True)
    swipes = swipes.assign(day=at.dt.floor("D"), liked=swipes["decision"] != "pass")
    is_later = at >= (test_from.replace(tzinfo=UTC) if test_from else at.quantile(0.9))
    earlier, later = swipes[~is_later], swipes[is_later]

    scores = {**baselines(earlier, later), "Matchdeck": ours(profiles, earlier, later)}
    liked, viewers = later["liked"].to_numpy(), later["swiper"].factorize()[0]
    print(f"Trained on {len(earlier):,} swipes and tested on {len(later):,}.")
    print("| ranker | AUC | AUC per viewer |\n|---|---|---|")
    for name, own in scores.items():
        overall, within = metrics.auc(liked, own), metrics.auc(liked, own, viewers)
        print(f"| {name} | {overall:.4f} | {within:.4f} |")


if __name__ == "__main__":
    typer.run(main)

"""How well the default model predicts later swipes, beside baselines that learn from the same.

The earlier swipes go through the commands `import`, `run train` and `model predict`. The data is
a folder with profiles.csv and swipes.csv; or a CSV file of ratings, with the columns `user`,
`item` and `rating`; or, if none is given, a synthetic population.
"""

import io
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd
import typer

from benchmarks.support.recommenders import SIDES, baselines
from features.ragged import Array
from infra.settings import Settings
from matchdeck.demo import history, population
from matchdeck.demo.tastes import Tastes
from models.learning import metrics
from tests.support import commands
from tests.support.servers import installation

FIRST_SESSION = 50  # swipes
START = pd.Timestamp("2026-09-01", tz=UTC)


def from_ratings(file: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Raters become men and items women, in one place. Each rating gets a moment in 67 days."""
    ratings = pd.read_csv(file)
    seconds = np.random.default_rng(0).integers(67 * 86400, size=len(ratings))
    swipes = pd.DataFrame(
        {
            "swiper": "m" + ratings["user"].astype(str),
            "target": "w" + ratings["item"].astype(str),
            "decision": np.where(ratings["rating"] >= 4, "like", "pass"),
            "swiped_at": START + pd.to_timedelta(seconds, "s"),
        }
    )
    alike = {"name": "Sam", "birth_date": "1995-01-01", "age_min": 18, "age_max": 99}
    alike |= {"max_distance_km": 50, "lat": 48.85, "lon": 2.35, "created_at": START}
    sides = (
        pd.DataFrame({"subject": swipes[side].unique(), "gender": own, "interested_in": other})
        for side, own, other in (("swiper", "man", "woman"), ("target", "woman", "man"))
    )
    return pd.concat(sides).assign(**alike), swipes


def newcomers(swipes: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """A tenth of those with long histories join late: the others' swipes, their first, the rest."""
    counts = swipes["swiper"].value_counts().sort_index()
    late = counts[counts >= 2 * FIRST_SESSION].sample(frac=0.1, random_state=0).index
    is_theirs = swipes["swiper"].isin(late)
    is_first = swipes.groupby("swiper").cumcount() < FIRST_SESSION
    joined = swipes["swiped_at"].max() + pd.Timedelta(days=1)
    first = swipes[is_theirs & is_first].assign(swiped_at=joined, day=joined.floor("D"))
    return swipes[~is_theirs], first, swipes[is_theirs & ~is_first]


def matchdeck(settings: Settings, *words: str, file: pd.DataFrame | None = None) -> str:
    if file is not None:
        file.to_parquet(path := settings.home / "input.parquet", index=False)
        words = (*words, str(path))
    done = commands.run(settings, *words)
    assert done.returncode == 0, done.stderr
    return done.stdout


def ours(
    profiles: pd.DataFrame, earlier: pd.DataFrame, session: pd.DataFrame, later: pd.DataFrame
) -> Array:
    """No job runs after the swipes of `session` come in."""
    columns = [*SIDES, "decision", "swiped_at"]
    with installation() as settings:
        matchdeck(settings, "import", "profiles", file=profiles)
        matchdeck(settings, "import", "swipes", file=earlier[columns])
        print(matchdeck(settings, "run", "train"), flush=True)
        if len(session):
            matchdeck(settings, "import", "swipes", file=session[columns])
        output = matchdeck(settings, "model", "predict", "--version", "1", file=later[SIDES])
    return pd.read_csv(io.StringIO(output))["like_probability"].to_numpy()


def numbered(*parts: pd.DataFrame) -> list[pd.DataFrame]:
    names = {side: pd.Index(pd.concat(parts)[side].unique()) for side in SIDES}
    return [part.assign(**{s: names[s].get_indexer(part[s]) for s in SIDES}) for part in parts]


def mean_auc(liked: Array, scores: Array, viewers: Array) -> float:
    """Each viewer counts once. Our own AUC per viewer weighs them by their pairs of cards."""
    rows = pd.Series(viewers).groupby(viewers).indices.values()
    each = [metrics.auc(liked[own], scores[own]) for own in rows]
    return float(np.mean([auc for auc in each if auc is not None]))


def main(
    data: Annotated[Path | None, typer.Argument()] = None,
    test_from: Annotated[datetime | None, typer.Option(help="Default: the last tenth.")] = None,
    first_session: Annotated[bool, typer.Option(help="Test on newcomers instead.")] = False,
    people: int = 20_000,
) -> None:
    if data is None:
        crowd = population.generate(people)
        profiles, swipes = crowd.table().to_pandas(), history.generate(Tastes(crowd)).to_pandas()
    elif data.is_dir():
        profiles, swipes = (
            pd.read_csv(data / f"{n}.csv", dtype=str) for n in ("profiles", "swipes")
        )
    else:
        profiles, swipes = from_ratings(data)
    at = pd.to_datetime(swipes["swiped_at"], utc=True)
    swipes = swipes.assign(swiped_at=at, day=at.dt.floor("D"), liked=swipes["decision"] != "pass")
    swipes = swipes.sort_values("swiped_at", kind="stable")
    if first_session:
        earlier, session, later = newcomers(swipes)
    else:
        cut = test_from.replace(tzinfo=UTC) if test_from else at.quantile(0.9)
        is_later = swipes["swiped_at"] >= cut
        earlier, session, later = swipes[~is_later], swipes[:0], swipes[is_later]

    own = ours(profiles, earlier, session, later)
    scores = baselines(*numbered(pd.concat([session, earlier]), later)) | {"Matchdeck": own}
    liked, viewers = later["liked"].to_numpy(), later["swiper"].factorize()[0]
    print(f"Trained on {len(earlier):,} swipes and tested on {len(later):,}.")
    print("| ranker | AUC | mean AUC per viewer |\n|---|---|---|")
    for name, own in scores.items():
        print(f"| {name} | {metrics.auc(liked, own):.4f} | {mean_auc(liked, own, viewers):.4f} |")


if __name__ == "__main__":
    typer.run(main)

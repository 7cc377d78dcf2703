"""What the demo's app file adds to its people: answers, a few filters, and plans."""

from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy.special import expit, logit

from features.vocabulary import Gender
from matchdeck.demo.population import Indexes, Population
from matchdeck.demo.tastes import Tastes

APP_FILE = Path(__file__).with_name("app.toml")

GOALS = {"casual": 0.25, "serious": 0.45, "unsure": 0.15, None: 0.15}
LANGUAGES = {"fr": 0.3, "fr|en": 0.45, "fr|ar": 0.07, "fr|en|es": 0.08, "en|de": 0.05, None: 0.05}
SUNDAYS = (
    "The market, then a lunch that lasts until five.",
    "A long ride, and a longer nap.",
    "Pancakes, a crossword and no alarm.",
    "Any museum, as long as it has a café.",
    None,
)
SAME_GOAL = 1.0  # in log-odds
SAME_GOAL_SHARE = 0.3  # of pairs; taking it off leaves the rate of likes as it was


def answers(people: Population) -> dict[str, pa.Array]:
    """More columns for `matchdeck import profiles`."""
    random, count = np.random.default_rng([0, 3]), len(people)

    def draw(shares: dict[str | None, float]) -> NDArray[np.object_]:
        return random.choice(np.array(list(shares), object), count, p=list(shares.values()))

    def for_some(share: float, values: NDArray[np.generic]) -> pa.Array:
        return pa.array(values, mask=random.random(count) >= share)

    height = random.normal(np.where(people.gender == Gender.man, 177, 165), 7).round()
    goal = draw(GOALS)
    return {
        "height_cm": for_some(0.9, height),
        "goal": pa.array(goal, pa.string()),
        "languages": pa.array(draw(LANGUAGES), pa.string()),
        "verified": pa.array(random.random(count) < 0.4),
        "perfect_sunday": pa.array(SUNDAYS).take(random.integers(len(SUNDAYS), size=count)),
        "filter_goal": for_some(0.05, goal).cast(pa.string()),
        "filter_height_cm_min": for_some(0.05, height - 10),
        "plan": pa.array(np.where(np.arange(count) % 10 == 9, "free", "gold")),
    }


class TastesWithGoals(Tastes):
    """People prefer those who want the same, which the ranker has to find out."""

    def __init__(self, people: Population, goals: pa.Array) -> None:
        super().__init__(people)
        self._goal = goals.dictionary_encode().indices.to_numpy(zero_copy_only=False)  # NaN: blank

    def like_probability(self, viewers: Indexes, candidates: Indexes) -> NDArray[np.float64]:
        is_same = self._goal[viewers] == self._goal[candidates]
        usual = logit(super().like_probability(viewers, candidates))
        return expit(usual + SAME_GOAL * (is_same - SAME_GOAL_SHARE))

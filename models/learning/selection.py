"""Choosing which optional features a model gets, such as those of an app's own attributes.

Ten attributes offer a hundred features, most of which say nothing of who likes whom. Each one that
a model has is paid for on every pair of every deck.
"""

from collections.abc import Collection

import lightgbm
import numpy as np

from features.ragged import Array
from models.learning import linear
from models.learning.examples import in_order, matrix, names, split
from models.learning.training import FEWEST_SWIPES, TEST_SHARE

MOST_KEPT = 24
PARAMETERS = {
    "objective": "binary",
    "learning_rate": 0.3,
    "num_leaves": 8,
    "max_bin": 31,
    # A split's gain is about a chi-square. Of all that are tried, luck seldom takes one past this.
    "min_gain_to_split": 30,
    "deterministic": True,
    "force_row_wise": True,
    "num_threads": 1,
    "verbosity": -1,
}
ROUNDS = 40


def swipes_for(optional: Collection[str]) -> int:
    """Enough to choose by, in about 100 MB."""
    return min(100_000, 25_000_000 // len(optional))


def helpful(examples: Array, optional: Collection[str]) -> tuple[str, ...]:
    """Those that explain what the other features leave unexplained. The newest swipes, which will
    judge the model, have no say."""
    if len(examples) < FEWEST_SWIPES:
        return ()
    earlier, _ = split(in_order(examples), TEST_SHARE, len(examples))
    if len(np.unique(earlier["liked"])) < 2:
        return ()
    usual = matrix(earlier, tuple(name for name in names(earlier) if name not in optional))
    start = linear.start(usual, earlier["liked"], np.zeros(usual.shape[1]))
    data = lightgbm.Dataset(
        matrix(earlier, names(earlier)),
        earlier["liked"].astype(np.float32),
        init_score=start.predict(usual, raw_score=True, num_threads=1),
    )
    gains = lightgbm.train(PARAMETERS, data, ROUNDS).feature_importance("gain")
    ranked = sorted(zip(gains, names(earlier), strict=True), reverse=True)
    return tuple(name for gain, name in ranked if gain and name in optional)[:MOST_KEPT]

"""A day's change in eagerness or appeal.

A like rate says little until you know whom the person was shown, and to whom. So each day's
swipes are set against what was expected that morning, and the rating takes a Bayesian step
toward the surprise, as in the Glicko system for chess.
"""

import numpy as np

from features.ragged import Array
from models.learning.taste import sigmoid


def step(
    precision: Array, rows: Array, liked: Array, log_odds: Array, others_precision: Array
) -> tuple[Array, Array]:
    """Per person: the most probable change in their rating, and the precision that the day adds.

    The rest is per swipe. The day is taken as one binomial draw: a single Newton step would fall
    far short for a newcomer who passes on two hundred cards.
    """
    # Doubt about the other person flattens the curve, and so what a swipe can tell.
    flatness = 1 / np.sqrt(1 + np.float32(np.pi / 8) / others_precision)
    expected = sigmoid(flatness * log_odds)
    swipes, likes = np.bincount(rows), np.bincount(rows, liked)
    information = np.bincount(rows, flatness**2 * expected * (1 - expected))

    rate = (np.bincount(rows, expected) / swipes).clip(1e-6, 1 - 1e-6)
    slope = np.sqrt(information / (swipes * rate * (1 - rate)))
    start, change = np.log(rate / (1 - rate)), np.zeros(len(rate))
    for _ in range(8):
        rate = sigmoid(start + slope * change)
        information = slope**2 * swipes * rate * (1 - rate)
        gradient = slope * (likes - swipes * rate) - precision * change
        change += (gradient / (information + precision)).clip(-1, 1)
    return change, information

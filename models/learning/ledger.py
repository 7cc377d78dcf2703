"""Behaviour, brought forward a day at a time.

A like rate says little until you know whom the person was shown, and to whom. So beside the
counters, each day's swipes are set against what the ratings expected that morning, and both
people's ratings take a Bayesian step toward the surprise, as in the Glicko system for chess.
The same step learns a low-rank taste and style. A day enters only as sums per person, so its
swipes can come in any order and in batches of any size.
"""

import numpy as np

from features.behaviour import RANK, STATE, shown_lately
from features.hashing import mix, uniform
from features.ragged import Array

RATING_PRECISION = 0.7  # of the prior: people differ by about 1.2 in log-odds
TASTE_PRECISION = 5.0
DRIFT = 0.001  # variance that a rating gains with each day that it is used, since people change
LONGEST = 3.0  # of a taste or style
FIRST_STYLE = 0.1  # the spread of the random style that breaks the symmetry at the start

# The rows of a day's sums.
SWIPES, LIKES, EXPECTED, INFORMATION, TASTE_INFORMATION, TASTE_PULL = range(6)


class Ledger:
    """The behaviour of a fixed set of people. Rows are places in `ids`."""

    def __init__(self, ids: Array, states: Array | None = None) -> None:
        self.ids = ids
        self.states = np.zeros(len(ids), STATE) if states is None else states.copy()
        self._given, self._received = np.zeros((2, TASTE_PULL + RANK, len(ids)))
        unseen = self.states["swipes_received"] == 0
        self.states["style"][unseen] = _first_styles(ids[unseen])

    def add(self, swipers: Array, targets: Array, liked: Array) -> None:
        """Note some of the open day's swipes, by row. `states` stays as it was that morning."""
        viewers, candidates = self.states.take(swipers), self.states.take(targets)
        taste, style = viewers["taste"], candidates["style"]
        log_odds = viewers["eagerness"] + candidates["appeal"] + np.einsum("ik,ik->i", taste, style)
        _tally(self._given, swipers, liked, log_odds, candidates["appeal_evidence"], style)
        _tally(self._received, targets, liked, log_odds, viewers["eagerness_evidence"], taste)

    def active(self) -> Array:
        """The rows of those who swiped, or were swiped, on the open day."""
        return np.flatnonzero(self._given[SWIPES] + self._received[SWIPES])

    def close(self, day: int) -> None:
        """Fold the open day into `states`. `day` counts from 1970."""
        rows = np.flatnonzero(self._given[SWIPES])
        states, sums = self.states[rows], self._given[:, rows]
        states["swipes_given"] += sums[SWIPES]
        states["likes_given"] += sums[LIKES]
        states["last_swipe_day"] = day
        _learn(states, sums, "eagerness", "taste")
        self.states[rows], self._given[:, rows] = states, 0

        rows = np.flatnonzero(self._received[SWIPES])
        states, sums = self.states[rows], self._received[:, rows]
        states["swipes_received"] += sums[SWIPES]
        states["likes_received"] += sums[LIKES]
        states["shown_lately"] = shown_lately(states, day) + sums[SWIPES]
        states["last_shown_day"] = day
        _learn(states, sums, "appeal", "style")
        self.states[rows], self._received[:, rows] = states, 0


def _first_styles(ids: Array) -> Array:
    draws = uniform(mix(ids)[:, None] + np.arange(RANK, dtype=np.uint64))
    return (draws - 0.5) * 12**0.5 * FIRST_STYLE


def _tally(
    sums: Array, rows: Array, liked: Array, log_odds: Array, evidence: Array, vectors: Array
) -> None:
    """Add one side of some swipes. `evidence` and `vectors` are the other person's."""
    # Doubt about the other person flattens the curve, and so what a swipe can tell.
    slope = 1 / np.sqrt(1 + np.float32(np.pi / 8) / (RATING_PRECISION + evidence))
    expected = _sigmoid(slope * log_odds)
    information = slope**2 * expected * (1 - expected)
    spread = np.einsum("ik,ik->i", vectors, vectors)
    pulls = slope * (liked - expected) * vectors.T
    terms = (np.ones(len(rows)), liked, expected, information, information * spread, *pulls)
    for total, term in zip(sums, terms, strict=True):
        np.add.at(total, rows, term.astype(float))


def _learn(states: Array, sums: Array, rating: str, vector: str) -> None:
    precision = _drifted(RATING_PRECISION + states[f"{rating}_evidence"])
    step, information = _rating_step(sums, precision)
    states[rating] += step
    states[f"{rating}_evidence"] = precision + information - RATING_PRECISION

    # The day's information is spread over RANK directions. The step allows for all of it lying
    # in one, and for the other side moving too; otherwise heavy swipers make it diverge.
    precision = _drifted(TASTE_PRECISION + states[f"{vector}_evidence"])
    moved = states[vector] + (sums[TASTE_PULL:] / (precision + 2 * sums[TASTE_INFORMATION])).T
    states[vector] = moved / np.maximum(np.linalg.norm(moved, axis=1, keepdims=True) / LONGEST, 1)
    states[f"{vector}_evidence"] = precision + sums[TASTE_INFORMATION] / RANK - TASTE_PRECISION


def _rating_step(sums: Array, precision: Array) -> tuple[Array, Array]:
    """The most probable change in a rating, and the precision that the day adds.

    The day is taken as one binomial draw. A single Newton step would fall far short for a
    newcomer who passes on two hundred cards.
    """
    swipes, likes = sums[SWIPES], sums[LIKES]
    rate = (sums[EXPECTED] / swipes).clip(1e-6, 1 - 1e-6)
    slope = np.sqrt(sums[INFORMATION] / (swipes * rate * (1 - rate)))
    start, step = np.log(rate / (1 - rate)), np.zeros(len(rate))
    for _ in range(8):
        rate = _sigmoid(start + slope * step)
        information = slope**2 * swipes * rate * (1 - rate)
        pull = slope * (likes - swipes * rate) - precision * step
        step += (pull / (information + precision)).clip(-1, 1)
    return step, information


def _drifted(precision: Array) -> Array:
    return 1 / (1 / precision + DRIFT)


def _sigmoid(log_odds: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(0.5 * log_odds)

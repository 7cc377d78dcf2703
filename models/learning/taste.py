"""Solving for many people's vectors at once, with the people whom they met held fixed.

Each person's problem is a small logistic regression: their swipes are its rows, and the other
people's vectors its terms. A vector that rests on few swipes is mostly noise, and to take it at
its word would teach that noise to everyone who met its owner. So doubt about the other person
holds the answer back, as in variational Bayes.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import sparse

from features.behaviour import RATING_PRECISION, TASTE_PRECISION
from features.ragged import Array

LEAST_CURVATURE = 0.01  # keeps a step short where a swipe was thought all but impossible
BLOCK = 50_000  # about this many swipes are worked on at a time


@dataclass(frozen=True)
class Side:
    """The fields of a record for one role in a swipe."""

    person: str  # the column of a swipe
    rating: str
    vector: str

    @property
    def other(self) -> "Side":
        return CANDIDATE if self == VIEWER else VIEWER


VIEWER = Side("swiper", "eagerness", "taste")
CANDIDATE = Side("target", "appeal", "style")


@dataclass(frozen=True)
class Belief:
    """A normal distribution per person. Column 0 is their rating, and the rest their vector."""

    mean: Array
    precision: Array

    @classmethod
    def of(cls, states: Array, side: Side) -> "Belief":
        mean = np.column_stack([states[side.rating], states[side.vector]])
        precision = np.empty_like(mean)
        precision[:, 0] = RATING_PRECISION + states[f"{side.rating}_evidence"]
        precision[:, 1:] = TASTE_PRECISION + states[f"{side.vector}_evidence"][:, None]
        return cls(mean, precision)

    def __getitem__(self, rows: slice | Array) -> "Belief":
        return Belief(self.mean[rows], self.precision[rows])

    def store_rating(self, states: Array, side: Side) -> None:
        states[side.rating] = self.mean[:, 0]
        states[f"{side.rating}_evidence"] = self.precision[:, 0] - RATING_PRECISION

    def store_vector(self, states: Array, side: Side) -> None:
        states[side.vector] = self.mean[:, 1:]
        states[f"{side.vector}_evidence"] = self.precision[:, 1] - TASTE_PRECISION


# For each swipe: the person's row, the row of the one whom they met, and 1 for a like.
Meetings = tuple[Array, Array, Array]


def solve(prior: Belief, start: Array, others: Belief, meetings: Meetings, steps: int) -> Belief:
    """The belief after some swipes, found in `steps` steps from the means in `start`."""
    own, other, liked = meetings
    found = Belief(start.copy(), prior.precision.copy())
    block_of = (np.cumsum(np.bincount(own, minlength=len(start))) // BLOCK).astype(np.uint16)
    blocks = block_of[own]
    order = np.argsort(blocks, kind="stable")
    for first, last in pairwise([0, *np.cumsum(np.bincount(blocks))]):
        if len(swipes := order[first:last]):
            rows = own[swipes]
            people = slice(rows.min(), rows.max() + 1)
            met = others.mean.take(other[swipes], axis=0), others.precision[other[swipes], 1]
            _descend(found[people], prior[people], rows - people.start, *met, liked[swipes], steps)
    return found


def sigmoid(log_odds: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(0.5 * log_odds)


def _descend(
    found: Belief, prior: Belief, rows: Array, met: Array, sure: Array, liked: Array, steps: int
) -> None:
    """Move `found` by conjugate gradients, in which every person takes steps of their own length.

    `met` has the other person's means for each swipe, and `sure` the precision of their vector.
    """
    count, width = prior.mean.shape

    def per_person(values: Array) -> Array:
        return np.bincount(rows, values, count).astype(np.float32)

    log_odds = met[:, 0].copy()
    met[:, 0] = 1  # from here on, what the person's own rating is multiplied by
    columns = (rows * width).astype(np.int32)[:, None] + np.arange(width, dtype=np.int32)
    bounds = np.arange(0, met.size + 1, width, dtype=np.int32)
    terms = sparse.csr_array((met.ravel(), columns.ravel(), bounds), (len(met), count * width))
    log_odds += terms @ found.mean.ravel()

    chance = sigmoid(log_odds)
    weight = chance * (1 - chance)
    stiffness = prior.precision.copy()
    stiffness[:, 1:] += per_person(weight / sure)[:, None]
    found.precision[:] = stiffness
    found.precision[:, 0] += per_person(weight)
    found.precision[:, 1:] += per_person(weight * (_dot(met, met) - 1))[:, None] / (width - 1)

    swipes = np.maximum(np.bincount(rows, minlength=count), 1, dtype=np.float32)
    direction, last_gradient = np.zeros((2, count, width), np.float32)
    last_size: Array = np.ones(count, np.float32)
    for _ in range(steps):
        gradient = (terms.T @ (liked - chance)).reshape(count, width)
        gradient -= stiffness * (found.mean - prior.mean)
        scaled = gradient / found.precision
        momentum = np.maximum(_dot(scaled, gradient - last_gradient) / last_size, 0)
        direction = scaled + momentum[:, None] * direction
        last_gradient, last_size = gradient, _dot(scaled, gradient) + 1e-12

        change = terms @ direction.ravel()
        curvature = per_person((chance * (1 - chance) + LEAST_CURVATURE) * change**2)
        curvature += _dot(stiffness * direction, direction) + 1e-12
        length = _dot(gradient, direction) / curvature
        # Log-odds move by at most 2 on average, since the curve is far from straight beyond that.
        reach = np.sqrt(per_person(change**2) / swipes)
        length /= np.maximum(np.abs(length) * reach / 2, 1)
        found.mean[:] += length[:, None] * direction
        log_odds += length[rows] * change
        chance = sigmoid(log_odds)


def _dot(a: Array, b: Array) -> Array:
    return np.einsum("ik,ik->i", a, b)

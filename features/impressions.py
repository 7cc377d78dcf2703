"""First impressions: the ratings and vectors that a person's profile alone suggests.

`models.learning.impressions` fits them. `features.behaviour` then starts each person there, and
lets go as their own swipes come in.
"""

import io
from dataclasses import asdict, dataclass
from typing import Self

import numpy as np

from features import geo
from features.behaviour import RANK
from features.people import People
from features.ragged import Array, Ragged


@dataclass(frozen=True)
class Terms:
    """How a profile becomes a row of numbers.

    An age, interest or trait counts 1 in the bin that it falls in. A bin begins at each edge.
    """

    age_edges: Array
    interest_edges: Array
    trait_edges: Array
    vector_mean: Array
    vector_scale: Array  # a single number

    def of(self, people: People) -> Array:
        ages = Ragged.from_lengths(people.age, np.ones(len(people), int))
        width = len(self.vector_mean)
        vectors = (people.vector.padded(width) - self.vector_mean) * self.vector_scale
        vectors[people.vector.lengths != width] = 0  # none, or one from another embedding model
        blocks = (
            _binned(ages, self.age_edges),
            _binned(people.interests, self.interest_edges),
            _binned(people.traits, self.trait_edges),
            vectors.clip(-10, 10),
            np.ones((len(people), 1)),
        )
        return np.hstack(blocks, dtype=np.float32)


@dataclass(frozen=True)
class Impressions:
    """A linear map for each group, from terms to eagerness, taste, appeal and style."""

    terms: Terms
    groups: Array
    weights: Array  # group x term x number

    def of(self, people: People) -> Array:
        """A person's is the sum over the groups that they are in."""
        terms, found = self.terms.of(people), np.zeros((len(people), self.weights.shape[2]), "f4")
        for groups in groups_of(people):
            for place in np.flatnonzero(np.isin(self.groups, groups)):
                rows = groups == self.groups[place]
                found[rows] += terms[rows] @ self.weights[place]
        return found

    def encode(self) -> bytes:
        np.savez(
            file := io.BytesIO(), groups=self.groups, weights=self.weights, **asdict(self.terms)
        )
        return file.getvalue()

    @classmethod
    def decode(cls, stored: bytes) -> Self:
        arrays = dict(np.load(io.BytesIO(stored)))
        groups, weights = arrays.pop("groups"), arrays.pop("weights")
        return cls(Terms(**arrays), groups, weights)


def give(people: People, impressions: Impressions | None) -> None:
    """Call it on newly made `People`, before anything reads their behaviour."""
    if impressions is not None and impressions.weights.shape[2] == 2 + 2 * RANK:
        people.impression = as_column(impressions.of(people))


def as_column(found: Array) -> Ragged:
    return Ragged.from_lengths(found.ravel(), np.full(len(found), found.shape[1]))


def groups_of(people: People) -> tuple[Array, Array]:
    """Each person's gender, and their gender in their region.

    Vectors are comparable only among people who meet the same others, so each has its own map.
    """
    gender = people.gender.astype(np.int64)
    return gender, (geo.region(people.cell) + 1) << 8 | gender


def _binned(lists: Ragged, edges: Array) -> Array:
    values, rows = lists.flatten()
    counts = np.zeros((len(lists), len(edges) + 1), np.float32)
    counts[rows, edges.searchsorted(values, "right")] = 1
    return counts[:, 1:]

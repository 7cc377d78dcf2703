"""Every feature that a model can use. Each is one NumPy function, for training and serving."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from features import eligibility
from features.people import People
from features.ragged import Array

Kind = Literal["viewer", "candidate", "pair"]


@dataclass(frozen=True)
class Feature:
    kind: Kind
    compute: Callable[..., Array]  # of one People; a pair feature, of two

    def values(self, viewers: People, candidates: People) -> Array:
        """One value per pair. Models see it as a float32."""
        if self.kind == "pair":
            return self.compute(viewers, candidates)
        return (viewers if self.kind == "viewer" else candidates).derived(self.compute)


FEATURES: dict[str, Feature] = {
    "viewer_age": Feature("viewer", lambda people: people.age),
    "candidate_age": Feature("candidate", lambda people: people.age),
    "distance_km": Feature("pair", eligibility.distance_km),
    "age_gap": Feature("pair", lambda viewer, other: other.age.astype(np.float32) - viewer.age),
}


def matrix(names: tuple[str, ...], viewers: People, candidates: People) -> Array:
    """A row per pair and a column per name."""
    columns = np.empty((len(names), len(viewers)), np.float32)
    for column, name in zip(columns, names, strict=True):
        column[:] = FEATURES[name].values(viewers, candidates)
    return columns.T

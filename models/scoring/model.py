"""A trained model of "will the viewer like this card"."""

import json
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from features.catalog import FEATURES
from features.ragged import Array

if TYPE_CHECKING:
    from lightgbm import Booster


class MissingFeatureError(ValueError):
    """The model uses a feature that this release's catalog does not have."""


@dataclass(frozen=True)
class Model:
    trees: str  # LightGBM's text format
    features: tuple[str, ...]  # names in features.catalog, in the trees' order
    slope: float = 1.0  # with `intercept`, calibrates the trees' log-odds
    intercept: float = 0.0
    newest_swipe: float = 0.0  # Unix seconds: it has learned from nothing later

    @cached_property
    def booster(self) -> "Booster":
        from lightgbm import Booster

        return Booster(model_str=self.trees)

    def probability(self, raw: Array) -> Array:
        return 1 / (1 + np.exp(-(self.slope * raw + self.intercept)))

    def predict(self, rows: Array) -> Array:
        """The chance of a like, from a row per pair and a column for each of `features`."""
        return self.probability(self.raw(rows))

    def raw(self, rows: Array) -> Array:
        raw = self.booster.predict(rows, raw_score=True, num_threads=threads_for(len(rows)))
        return np.asarray(raw)

    def encode(self) -> str:
        """The artifact that the registry keeps."""
        return json.dumps(asdict(self))

    @classmethod
    def decode(cls, artifact: str) -> "Model":
        fields = json.loads(artifact)
        if missing := [name for name in fields["features"] if name not in FEATURES]:
            raise MissingFeatureError(f"the catalog has no feature {', '.join(missing)}")
        return cls(**{**fields, "features": tuple(fields["features"])})


def threads_for(rows: int) -> int:
    """LightGBM's threads spin while they wait, so on small work one is faster. 0 is all cores."""
    return 0 if rows > 1_000_000 else 1

"""A trained model of "will the viewer like this card"."""

import json
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from features import catalog
from features.catalog import MissingFeatureError as MissingFeatureError
from features.ragged import Array

if TYPE_CHECKING:
    from lightgbm import Booster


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

    def __getstate__(self) -> dict[str, Any]:
        """An executor that is sent a model imports the plugins that it needs."""
        return {**asdict(self), "_plugins": catalog.plugins_of(self.features)}

    def encode(self) -> str:
        """The artifact that the registry keeps."""
        return json.dumps(asdict(self))

    @classmethod
    def decode(cls, artifact: str) -> "Model":
        """Raises `MissingFeatureError` for a model that cannot score here."""
        fields = json.loads(artifact)
        for name in fields["features"]:
            catalog.get(name)
        return cls(**{**fields, "features": tuple(fields["features"])})


def threads_for(rows: int) -> int:
    """LightGBM's threads spin while they wait, so on small work one is faster. 0 is all cores."""
    return 0 if rows > 1_000_000 else 1

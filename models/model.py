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

    @cached_property
    def booster(self) -> "Booster":
        from lightgbm import Booster

        return Booster(model_str=self.trees)

    def probability(self, raw: Array) -> Array:
        return 1 / (1 + np.exp(-(self.slope * raw + self.intercept)))

    def encode(self) -> str:
        """The artifact that the registry keeps."""
        return json.dumps(asdict(self))

    @classmethod
    def decode(cls, artifact: str) -> "Model":
        fields = json.loads(artifact)
        if missing := [name for name in fields["features"] if name not in FEATURES]:
            raise MissingFeatureError(f"the catalog has no feature {', '.join(missing)}")
        return cls(**{**fields, "features": tuple(fields["features"])})

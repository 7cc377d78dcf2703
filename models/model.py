"""A trained model of "will the viewer like this card"."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from features.ragged import Array

if TYPE_CHECKING:
    from lightgbm import Booster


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

"""Fitting a calibrated model, with a capacity that follows the amount of data."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import lightgbm
import numpy as np
from scipy.optimize import Bounds

from features import catalog
from features.ragged import Array
from models.learning import lightgbm_parameters, linear
from models.learning.examples import matrix, names, split
from models.scoring.model import Model, threads_for

MOST_ROUNDS = 160  # every tree is paid for on every pair of every deck
PATIENCE = 15
VALIDATION_SHARE = 0.2
MOST_VALIDATION = 100_000
CALIBRATION_PRECISION = 25.0  # of the prior that none is needed; it steadies small samples


@dataclass(frozen=True)
class Recipe:
    """What validation chose, so that a model can then be fitted on every swipe."""

    rounds: int = 0
    slope: float = 1.0
    overrides: Mapping[str, Any] = field(default_factory=dict)  # of `parameters`


def choose(examples: Array, overrides: Mapping[str, Any] | None = None) -> Recipe:
    """Learn from the earlier of examples in order, and stop and calibrate on the later."""
    own = lightgbm_parameters.checked(overrides or {})
    most_rounds = own.pop("num_iterations", MOST_ROUNDS)
    earlier, later = split(examples, VALIDATION_SHARE, MOST_VALIDATION)
    if not len(later):
        return Recipe(overrides=own)
    # A gain of less than one nat over all the later swipes is luck.
    stop = lightgbm.early_stopping(PATIENCE, min_delta=1 / len(later), verbose=False)
    start = _start(earlier)
    booster = _boost(earlier, start, most_rounds, own, valid_sets=[_data(later)], callbacks=[stop])
    raw = Model(booster.model_to_string(), names(later)).raw(matrix(later, names(later)))
    slope, _ = _calibration(raw, later["liked"], least_slope=0.1, most_slope=np.inf)
    rounds = booster.best_iteration or booster.current_iteration()  # DART never stops early
    return Recipe(rounds - start.current_iteration(), slope, own)


def fit(examples: Array, recipe: Recipe) -> Model:
    """Learn from all the examples, in order, and match the like rate of the newest."""
    booster = _start(examples)
    if recipe.rounds:
        booster = _boost(examples, booster, recipe.rounds, recipe.overrides)
    model = Model(booster.model_to_string(), names(examples))
    newest = examples[-min(round(VALIDATION_SHARE * len(examples)), MOST_VALIDATION) :]
    raw = model.raw(matrix(newest, model.features))
    slope, intercept = _calibration(raw, newest["liked"], recipe.slope, recipe.slope)
    return replace(model, slope=slope, intercept=intercept, newest_swipe=float(newest["at"][-1]))


def parameters(swipes: int) -> dict[str, Any]:
    return {
        "objective": "binary",
        "learning_rate": 0.1,
        "num_leaves": int(np.clip(swipes**0.5 / 24, 4, 31)),
        "min_data_in_leaf": int(np.clip(swipes**0.5, 20, 500)),
        "lambda_l2": 30,
    }


def _start(examples: Array) -> lightgbm.Booster:
    return linear.start(matrix(examples, names(examples)), examples["liked"], _trends(examples))


def _boost(
    examples: Array,
    start: lightgbm.Booster,
    rounds: int,
    overrides: Mapping[str, Any],
    **options: Any,
) -> lightgbm.Booster:
    chosen = {
        **parameters(len(examples)),
        "monotone_constraints": _trends(examples).tolist(),
        "bin_construct_sample_cnt": 50_000,
        "deterministic": True,
        "force_row_wise": True,
        "num_threads": threads_for(len(examples)),
        "verbosity": -1,
        **overrides,
    }
    try:
        return lightgbm.train(chosen, _data(examples), rounds, init_model=start, **options)
    except (lightgbm.basic.LightGBMError, TypeError, ValueError) as error:
        if overrides:
            raise lightgbm_parameters.refusal(str(error).strip()) from error
        raise


def _data(examples: Array) -> lightgbm.Dataset:
    return lightgbm.Dataset(matrix(examples, names(examples)), examples["liked"].astype(np.float32))


def _trends(examples: Array) -> Array:
    return np.array([catalog.get(name).trend for name in names(examples)])


def _calibration(
    raw: Array, liked: Array, least_slope: float, most_slope: float
) -> tuple[float, float]:
    """Platt scaling: the slope and intercept that make log-odds of `raw`."""
    centre = raw.mean()
    terms = np.column_stack([raw - centre, np.ones(len(raw))])
    bounds = Bounds([least_slope - 1, -np.inf], [most_slope - 1, np.inf])
    steeper, shift = linear.regress(terms, liked, np.full(2, CALIBRATION_PRECISION), bounds, raw)
    return float(1 + steeper), float(shift - steeper * centre)

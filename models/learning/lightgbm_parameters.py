"""Checking the operator's own LightGBM parameters.

LightGBM passes over a name that it does not know, and over an alias of a parameter that we set.
"""

import re
from collections.abc import Mapping
from typing import Any

import lightgbm
import numpy as np

from infra.errors import MatchdeckError

ALIASES = {  # the names of its scikit-learn interface, and a few more
    "boosting_type": "boosting",
    "colsample_bytree": "feature_fraction",
    "eta": "learning_rate",
    "min_child_samples": "min_data_in_leaf",
    "min_child_weight": "min_sum_hessian_in_leaf",
    "min_split_gain": "min_gain_to_split",
    "n_estimators": "num_iterations",
    "n_jobs": "num_threads",
    "num_boost_round": "num_iterations",
    "random_state": "seed",
    "reg_alpha": "lambda_l1",
    "reg_lambda": "lambda_l2",
    "subsample": "bagging_fraction",
    "subsample_freq": "bagging_freq",
    "verbose": "verbosity",
}


def checked(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """The same, under their main names."""
    own = {ALIASES.get(name, name): value for name, value in parameters.items()}
    if own and (unknown := sorted(own.keys() - _main_names())):
        raise refusal(f"{unknown[0]} is not the main name of a parameter")
    if own.get("objective", "binary") != "binary":
        raise refusal("the objective must be binary, since decks need the chance of a like")
    return own


def refusal(reason: str) -> MatchdeckError:
    return MatchdeckError(f"Fix MATCHDECK_LIGHTGBM_PARAMS: {reason.rstrip('.')}.")


def _main_names() -> set[str]:
    """A saved model lists them all."""
    quiet = {"verbosity": -1, "num_threads": 1}
    saved = lightgbm.train(quiet, lightgbm.Dataset(np.eye(2), [0, 1]), 1).model_to_string()
    return set(re.findall(r"^\[(\w+): ", saved, re.MULTILINE))

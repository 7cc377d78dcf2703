"""The linear start: a logistic regression, written as trees for boosting to carry on from.

On a few thousand swipes trees alone lose to a straight line, since they need data to learn that
odds multiply. As one fine staircase per feature, the line is still a plain LightGBM model.
"""

import lightgbm
import numpy as np
from scipy.optimize import Bounds, minimize
from scipy.special import expit

from features.ragged import Array

MOST_ROWS = 50_000  # a few dozen weights need no more
WEIGHT_SCALE = 0.03  # of the Cauchy prior on a standardised feature's weight
REWEIGHTINGS = 4
STEPS = 32  # as many leaves as the scorer's narrow masks hold


def regress(rows: Array, liked: Array, precision: Array, bounds: Bounds, offset: Array) -> Array:
    """The most probable weights of a logistic regression, under normal priors around zero."""

    def loss(weights: Array) -> tuple[float, Array]:
        # einsum, since BLAS would start threads that cost more than these products do.
        log_odds = offset + np.einsum("ij,j->i", rows, weights)
        total = np.logaddexp(0, log_odds).sum() - log_odds[liked].sum() + precision @ weights**2 / 2
        gradient = np.einsum("i,ij->j", expit(log_odds) - liked, rows) + precision * weights
        return total / len(rows), gradient / len(rows)

    return minimize(loss, np.zeros(rows.shape[1]), jac=True, bounds=bounds, tol=1e-9).x


def start(rows: Array, liked: Array, trends: Array) -> lightgbm.Booster:
    """Trees that add up to the regression's log-odds. An unknown value counts as the mean."""
    every = -(-len(rows) // MOST_ROWS)
    rows, liked = rows[::every], liked[::every]
    known = np.ma.masked_invalid(rows.astype(float))
    standard = ((known - known.mean(axis=0)) / (known.std(axis=0) + 1e-6)).filled(0)
    intercept, *weights = _sparse_weights(standard, liked, trends)
    return _staircases(rows, intercept, (standard * weights).T)


def _sparse_weights(standard: Array, liked: Array, trends: Array) -> Array:
    """The intercept and weights, under a prior that a few features matter and most barely do.

    A normal prior would have to shrink the strong weights, or else let in the noise of the weak.
    """
    terms = np.column_stack([np.ones(len(liked)), standard])
    signs = np.append(0, trends)
    bounds = Bounds(np.where(signs > 0, 0, -np.inf), np.where(signs < 0, 0, np.inf))
    weights = np.full(len(signs), 0.25)  # at first, any might matter
    for _ in range(REWEIGHTINGS):
        precision = np.append(0.01, 2 / (WEIGHT_SCALE**2 + weights[1:] ** 2))
        weights = regress(terms, liked, precision, bounds, np.zeros(len(liked)))
    return weights


def _staircases(rows: Array, intercept: float, effects: Array) -> lightgbm.Booster:
    """A least-squares tree for each effect. Its own feature explains it, so no other is used."""
    parameters = {
        "objective": "regression",
        "learning_rate": 1,
        "num_leaves": STEPS,
        "min_data_in_leaf": 1,
        "min_gain_to_split": 1e-6,
        "num_threads": 1,
        "force_row_wise": True,
        "verbose": -1,
    }
    data = lightgbm.Dataset(rows, np.full(len(rows), intercept), params=parameters)
    booster = lightgbm.Booster(parameters, data)
    booster.update()  # the labels are all alike, so this tree is the intercept alone
    for effect in effects[effects.any(axis=1)]:
        booster.update(fobj=lambda *_, effect=effect: (-effect, np.ones(len(effect))))
    return booster

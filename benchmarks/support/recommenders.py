"""The usual ways to predict likes from past swipes, as baselines for the ranker.

Swipes are rows of `swiper` and `target`, numbered from 0, with `liked` and `day`.
"""

from collections.abc import Callable
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
from scipy import linalg, sparse
from scipy.optimize import Bounds, minimize
from scipy.special import expit, logit

from features.ragged import Array
from models.learning import linear, metrics

SIDES = ["swiper", "target"]
FACTORS = 32
MOST_EASE_TARGETS = 5000  # it inverts a matrix with a row and a column for each

Scores = Callable[[pd.DataFrame], Array]


def baselines(earlier: pd.DataFrame, later: pd.DataFrame) -> dict[str, Array]:
    """Each one's scores for `later`. Penalties and the stack are fitted on `earlier` alone."""
    (seen, unseen), liked = like_rates(earlier, later), earlier["liked"].to_numpy()
    terms = np.column_stack([seen, np.ones(len(seen))])
    weights = linear.regress(terms, liked, np.ones(3), Bounds(), np.zeros(len(seen)))
    scores = {
        "The target's like rate": unseen[:, 1],
        "Logistic regression on both like rates": unseen @ weights[:2],
    }
    shape = tuple(max(earlier[side].max(), later[side].max()) + 1 for side in SIDES)
    fitters = {f"Logistic matrix factorisation, {FACTORS} factors": (factorise, (6, 9, 13))}
    if shape[1] <= MOST_EASE_TARGETS:
        fitters["EASE, on what the biases leave"] = ease, (100, 400)

    first, second = earlier[: -len(earlier) // 8], earlier[-len(earlier) // 8 :]
    stacked, to_score = [like_rates(first, second)[1]], [unseen]
    for name, (fit, penalties) in fitters.items():
        tried = {penalty: fit(first, shape, penalty)(second) for penalty in penalties}
        best = max(tried, key=lambda p: metrics.auc(second["liked"].to_numpy(), tried[p]) or 0)
        scores[name] = fit(earlier, shape, best)(later)
        stacked.append(tried[best])
        to_score.append(scores[name])
    options = {"objective": "binary", "num_leaves": 15, "learning_rate": 0.05, "num_threads": 1}
    data = lightgbm.Dataset(np.column_stack(stacked), second["liked"].to_numpy())
    trees = lightgbm.train({**options, "verbose": -1}, data, 150)
    return scores | {
        "LightGBM over all of these": np.asarray(trees.predict(np.column_stack(to_score)))
    }


def like_rates(earlier: pd.DataFrame, later: pd.DataFrame) -> tuple[Array, Array]:
    """For each swipe, the smoothed log-odds of its swiper's and its target's earlier days."""
    seen, unseen = [], []
    for side in SIDES:
        daily = earlier.groupby([side, "day"])["liked"].agg(["sum", "size"])
        before = daily.groupby(side).cumsum() - daily
        for known, counts in (
            (seen, earlier.join(before, on=[side, "day"])),
            (unseen, later.join(daily.groupby(side).sum(), on=side)),
        ):
            likes, swipes = counts[["sum", "size"]].fillna(0).to_numpy(float).T
            known.append(logit((likes + 2 * earlier["liked"].mean()) / (swipes + 2)))
    return np.column_stack(seen), np.column_stack(unseen)


def factorise(swipes: pd.DataFrame, shape: Any, penalty: float, factors: int = FACTORS) -> Scores:
    """A bias and a vector for each side, by L-BFGS."""
    swipes = swipes.sort_values(SIDES)
    swipers, targets, liked = (swipes[name].to_numpy() for name in (*SIDES, "liked"))
    rows, base = np.searchsorted(swipers, np.arange(shape[0] + 1)), logit(liked.mean())
    precision = np.append(0.7, np.full(factors, penalty))
    counts = np.append(np.bincount(swipers, None, shape[0]), np.bincount(targets, None, shape[1]))
    scale = 1 / np.sqrt(precision + 0.05 * counts[:, None])  # so that all people converge alike

    def log_odds(people: Array, swipers: Array, targets: Array) -> Array:
        mine, theirs = (people.astype("f4").take(r, 0) for r in (swipers, shape[0] + targets))
        return base + mine[:, 0] + theirs[:, 0] + np.einsum("ik,ik->i", mine[:, 1:], theirs[:, 1:])

    def loss(flat: Array) -> tuple[float, Array]:
        people = flat.reshape(scale.shape) * scale
        odds = log_odds(people, swipers, targets)
        errors = sparse.csr_array((expit(odds) - liked, targets, rows), shape)
        terms = np.column_stack([np.ones(len(people)), people[:, 1:]])
        gradient = np.vstack([errors @ terms[shape[0] :], errors.T @ terms[: shape[0]]])
        total = np.logaddexp(0, odds).sum() - odds[liked].sum() + (precision * people**2).sum() / 2
        return total, ((gradient + precision * people) * scale).ravel()

    start = np.random.default_rng(0).normal(0, 0.03, scale.shape) / scale
    found = minimize(loss, start.ravel(), jac=True, method="L-BFGS-B", options={"maxiter": 40}).x
    people = found.reshape(scale.shape) * scale
    return lambda pairs: log_odds(people, *(pairs[side].to_numpy() for side in SIDES))


def ease(swipes: pd.DataFrame, shape: Any, penalty: float) -> Scores:
    """Steck's "Embarrassingly Shallow Autoencoders" (2019)."""
    biases = factorise(swipes, shape, 0, factors=0)
    left = np.zeros(shape, np.float32)
    left[swipes["swiper"], swipes["target"]] = swipes["liked"] - expit(biases(swipes))
    inverse = linalg.inv(left.T @ left + penalty * np.eye(shape[1], dtype=np.float32))
    guessed = left - left @ (inverse / np.diag(inverse))
    return lambda pairs: expit(biases(pairs)) + guessed[pairs["swiper"], pairs["target"]]

"""The figures that the registry keeps about a model, from its held-out swipes."""

from datetime import UTC, datetime
from typing import Any

import numpy as np

from features.ragged import Array
from features.vocabulary import DAY, Gender
from models.learning import metrics
from models.learning.examples import matrix
from models.scoring.model import Model

AGES = {"18-24": 25, "25-34": 35, "35-44": 45, "45 and over": np.inf}  # each band's end
TENURES = {"First week": 7, "First month": 30, "First half year": 182, "Longer": np.inf}
FEWEST_IN_GROUP = 20  # swipes
SAMPLE = 10_000  # swipes for importance and drift


def predict(model: Model, examples: Array) -> Array:
    return model.predict(matrix(examples, model.features))


def extent(earlier: Array, test: Array) -> dict[str, Any]:
    moments = {"oldest": earlier["at"][0], "test_from": test["at"][0], "newest": test["at"][-1]}
    return {
        "swipes": len(earlier) + len(test),
        "test_swipes": len(test),
        "test_like_rate": float(test["liked"].mean()),
        **{name: _moment(at) for name, at in moments.items()},
    }


def measure_order(test: Array, scores: Array) -> dict[str, Any]:
    return {
        "auc": metrics.auc(test["liked"], scores),
        # Knowing who is choosy lifts the plain AUC, but cannot improve one person's deck.
        "auc_per_viewer": metrics.auc(test["liked"], scores, test["viewer"]),
    }


def measure(test: Array, chances: Array) -> dict[str, Any]:
    return {
        **measure_order(test, chances),
        "log_loss": float(metrics.losses(test["liked"], chances).mean()),
        "calibration_error": metrics.calibration_error(test["liked"], chances),
    }


def measure_simple_order(test: Array, ours: Array) -> dict[str, Any]:
    """It is an order, and gives no chances."""
    theirs = test["simple_order"]
    return {**measure_order(test, theirs), **_auc_margins(test, theirs, ours)}


def measure_rival(test: Array, theirs: Array, ours: Array) -> dict[str, Any]:
    """With the 95% margin of each difference from ours, which pairing the swipes keeps narrow."""
    gaps = metrics.losses(test["liked"], theirs) - metrics.losses(test["liked"], ours)
    margin = metrics.margin(gaps / len(gaps), test["viewer"])
    return {**measure(test, theirs), "margin": margin, **_auc_margins(test, theirs, ours)}


def measure_random_cards(test: Array, chances: Array, current: Array) -> dict[str, Any] | None:
    """On the cards drawn at random. A model chose the others, which flatters or hides it."""
    drawn = test["at_random"]
    if drawn.sum() < FEWEST_IN_GROUP:
        return None
    return {
        "swipes": int(drawn.sum()),
        "metrics": measure(test[drawn], chances[drawn]),
        "rival": measure_order(test[drawn], current[drawn]),
    }


def _auc_margins(test: Array, theirs: Array, ours: Array) -> dict[str, float | None]:
    def margin(groups: Array | None) -> float | None:
        a, b = (metrics.auc_influence(test["liked"], own, groups) for own in (theirs, ours))
        return metrics.margin(a - b, test["viewer"])

    return {"auc_margin": margin(None), "auc_per_viewer_margin": margin(test["viewer"])}


def plots(
    model: Model, earlier: Array, test: Array, chances: Array, current: Array
) -> dict[str, Any]:
    """`chances` are the holdout model's for `test`, and `current` what was serving gave."""
    old, new = (matrix(_sample(part), model.features) for part in (earlier, test))
    drift = map(metrics.stability_index, old.T, new.T)
    return {
        "roc": metrics.roc(test["liked"], chances),
        "rival_roc": metrics.roc(test["liked"], current),
        "reliability": metrics.reliability(test["liked"], chances),
        "importance": dict(zip(model.features, _importance(model, new), strict=True)),
        "drift": dict(zip(model.features, drift, strict=True)),
        "daily": _daily(np.concatenate([earlier[["at", "liked"]], test[["at", "liked"]]])),
        "groups": {
            by: [
                _group(name, test["liked"][members], chances[members], current[members])
                for name, members in groups.items()
                if members.sum() >= FEWEST_IN_GROUP
            ]
            for by, groups in _groups(test).items()
        },
    }


def _importance(model: Model, rows: Array) -> list[float]:
    """How far the log-odds move, on average, when a feature is taken from another swipe."""
    rows = rows[:: len(rows) // 2000 + 1]
    raw, others = model.raw(rows), np.random.default_rng(0).permutation(rows)
    swaps = np.eye(rows.shape[1], dtype=bool)
    moves = (model.raw(np.where(swap, others, rows)) - raw for swap in swaps)
    return [model.slope * float(np.abs(move).mean()) for move in moves]


def _daily(examples: Array) -> dict[str, Any]:
    days, day, swipes = np.unique(examples["at"] // DAY, return_inverse=True, return_counts=True)
    like_rate = np.bincount(day, examples["liked"]) / swipes
    return {"days": [_moment(day * DAY)[:10] for day in days], "like_rate": like_rate.tolist()}


def _groups(test: Array) -> dict[str, dict[str, Array]]:
    def bands(values: Array, ends: dict[str, float]) -> dict[str, Array]:
        band = np.searchsorted(list(ends.values()), values, "right")  # NaN falls past the last
        return {name: band == index for index, name in enumerate([*ends, "Unknown"])}

    return {
        "Gender": {name.title(): test["gender"] == bit for name, bit in Gender.__members__.items()},
        "Age": bands(test["age"], AGES),
        "Tenure": bands(test["tenure_days"], TENURES),
    }


def _group(name: str, liked: Array, chances: Array, current: Array) -> dict[str, Any]:
    return {
        "name": name,
        "swipes": len(liked),
        "like_rate": float(liked.mean()),
        "predicted": float(chances.mean()),
        "auc": metrics.auc(liked, chances),
        "rival_auc": metrics.auc(liked, current),
    }


def _sample(examples: Array) -> Array:
    return examples[:: -(-len(examples) // SAMPLE)]


def _moment(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).isoformat(timespec="seconds")

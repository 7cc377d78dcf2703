"""How well predictions fit decisions. A measure that the data cannot give is None."""

from typing import Any

import numpy as np
from scipy import stats

from features.ragged import Array

CURVE_POINTS = 100
BINS = 10


def auc(liked: Array, scores: Array, groups: Array | None = None) -> float | None:
    """The chance that a like outscores a pass; with `groups`, a pass of the same group."""
    won, pairs = _contests(liked, scores, groups)
    return float(won.sum() / pairs.sum()) if pairs.any() else None


def auc_influence(liked: Array, scores: Array, groups: Array | None = None) -> Array:
    """How far each swipe moves the AUC, for `margin` (DeLong). Groups must be its clusters."""
    won, pairs = _contests(liked, scores, groups)
    total = max(pairs.sum(), 1)
    # Within a group, a like and a pass are in one cluster, which must count their pair once.
    return (won - pairs * won.sum() / total) / total * (2 if groups is None else 1)


def margin(influence: Array, clusters: Array) -> float | None:
    """Half the 95% interval of a figure, from how far each swipe moves it.

    One viewer's swipes are alike, so it is viewers, as clusters, that count as independent.
    """
    sums = np.bincount(_codes(clusters), influence)
    if len(sums) < 2:
        return None
    return float(stats.t.ppf(0.975, len(sums) - 1) * sums.std(ddof=1) * len(sums) ** 0.5)


def losses(liked: Array, chances: Array | float) -> Array:
    """The log loss of each prediction, in nats."""
    return -np.log(np.where(liked, chances, 1 - chances).clip(1e-9))


def roc(liked: Array, scores: Array) -> dict[str, Any]:
    cuts = np.quantile(scores, np.linspace(1, 0, CURVE_POINTS + 1))

    def share_above(kept: Array) -> list[float]:
        return [0.0, *(1 - np.searchsorted(np.sort(kept), cuts) / len(kept)).round(4).tolist()]

    return {"passes": share_above(scores[~liked]), "likes": share_above(scores[liked])}


def reliability(liked: Array, chances: Array) -> dict[str, Any]:
    """Predicted and observed like rates, in bins of about equal size."""
    bins = _codes(_binned(chances, chances))
    sizes = np.bincount(bins)
    predicted, observed = (np.bincount(bins, values) / sizes for values in (chances, liked))
    return {
        "swipes": sizes.tolist(),
        "predicted": predicted.tolist(),
        "observed": observed.tolist(),
    }


def calibration_error(liked: Array, chances: Array) -> float:
    bins = _binned(chances, chances)
    return float(np.abs(np.bincount(bins, chances - liked)).sum() / len(liked))


def stability_index(before: Array, after: Array) -> float:
    """The population stability index: 0 for one distribution, over 0.25 for a clear shift."""
    both = np.concatenate([before, after])
    counts = [np.bincount(_binned(side, both), minlength=BINS + 1) for side in (before, after)]
    old, new = (np.maximum(count / count.sum(), 1e-3) for count in counts)
    return float((new - old) @ np.log(new / old))


def lorenz(amounts: Array) -> Array:
    """The share of the total that the poorest 0%, 1%, ... 100% hold."""
    held = np.append(0, np.cumsum(np.sort(amounts), dtype=float))
    places = np.linspace(0, len(amounts), CURVE_POINTS + 1)
    return np.interp(places, np.arange(len(held)), held / held[-1])


def gini(amounts: Array) -> float:
    return float(1 - 2 * np.trapezoid(lorenz(amounts), dx=1 / CURVE_POINTS))


def _contests(liked: Array, scores: Array, groups: Array | None) -> tuple[Array, Array]:
    """Per swipe, of its pairs of a like and a pass: how many the like wins, and how many."""
    group = np.zeros(len(liked), int) if groups is None else _codes(groups)
    level = _codes(group * len(liked) + _codes(scores))

    def count(kind: Array) -> tuple[Array, Array]:
        """Those of a kind in each swipe's group: that score lower, a tie being half; and all."""
        ties, sizes = np.bincount(level, kind), np.bincount(group, kind)
        lower = (np.cumsum(ties) - ties / 2)[level] - (np.cumsum(sizes) - sizes)[group]
        return lower, sizes[group]

    (passes_lower, passes), (likes_lower, likes) = count(~liked), count(liked)
    return np.where(liked, passes_lower, likes - likes_lower), np.where(liked, passes, likes)


def _binned(values: Array, reference: Array) -> Array:
    """Which tenth of `reference` each value is in. NaN has a bin of its own."""
    known = reference[~np.isnan(reference)]
    edges = np.quantile(known, np.arange(1, BINS) / BINS) if len(known) else known
    return np.where(np.isnan(values), BINS, np.searchsorted(edges, values))


def _codes(values: Array) -> Array:
    return np.unique(values, return_inverse=True)[1]

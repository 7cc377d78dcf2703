"""A LightGBM model as tables of bit masks, for `models.scoring.scorer`.

Give a tree's leaves a bit each, from left to right. A split that sends a row right rules out
the leaves on its left, and the row's leaf is the first that remains (the QuickScorer idea).
A feature's thresholds cut its range into intervals in which every split goes one way, so a value
is worth one row of a table: for each tree, the mask of the leaves that it leaves standing.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, get_args

import numpy as np

from features.catalog import Kind
from features.ragged import Array

ZERO = float(np.float32(1e-35))  # LightGBM reads anything this small as 0
TREE_MULTIPLE = 8  # trees are padded to whole vector registers
MAX_CATEGORY = 1024
SHARED_ROWS = 256  # features with few intervals share a table, while it stays in the cache


class UnfitModelError(ValueError):
    """Masks cannot express this model."""


class Lookup(NamedTuple):
    """The tables of one kind of feature. A value is in interval 0 if it is NaN."""

    columns: Array  # per feature: its place in the model
    cuts: Array  # feature x interval from 1: its upper end, padded with inf
    tables: Array  # per feature: the table that it is in
    strides: Array  # per feature: the rows of that table from one interval to the next
    first_rows: Array  # per table
    masks: Array  # row x tree


@dataclass(frozen=True)
class Tables:
    lookups: dict[Kind, Lookup]
    leaves: Array  # tree x leaf, in whole units: integers add several times faster than floats
    unit: float


class _Split(NamedTuple):
    tree: int
    node: dict[str, Any]
    left_leaves: range


def tabulate(dump: dict[str, Any], kinds: Sequence[Kind]) -> Tables:
    """From `Booster.dump_model()`, for features that are float32 and of these kinds."""
    if len(kinds) != dump["max_feature_idx"] + 1:
        raise ValueError("the model names another number of features than its trees use")
    trees = dump["tree_info"]
    most_leaves = max(tree["num_leaves"] for tree in trees)
    if most_leaves > 64 or dump["num_tree_per_iteration"] > 1 or dump["average_output"]:
        raise UnfitModelError("only one sum of trees of up to 64 leaves fits")
    bits = 32 if most_leaves <= 32 else 64
    width = -(-len(trees) // TREE_MULTIPLE) * TREE_MULTIPLE

    splits: dict[int, list[_Split]] = defaultdict(list)
    leaves = np.zeros((width, bits))
    for index, tree in enumerate(trees):
        values: list[float] = []
        _walk(tree["tree_structure"], index, values, splits)
        leaves[index, : len(values)] = values

    all_standing = ~np.zeros((1, width), f"u{bits // 8}")
    lookups = {
        kind: _lookup({f: splits[f] for f, own in enumerate(kinds) if own == kind}, all_standing)
        for kind in get_args(Kind)
    }
    unit = float(np.abs(leaves).max(axis=1).sum() + 1) / 2**30  # so that no sum can overflow
    return Tables(lookups, np.rint(leaves / unit).astype(np.int32), unit)


def score_few(tables: Tables, rows: Array) -> Array:
    """The sum of the trees for a few hundred rows, in NumPy alone, for a process without Numba.

    The tables are those of a model whose features were all given as pair features.
    """
    lookup = tables.lookups["pair"]
    values = rows.T[lookup.columns]
    steps = np.array(
        [cuts.searchsorted(own) for cuts, own in zip(lookup.cuts, values, strict=True)]
    )
    steps = (steps + 1) * (values == values) * lookup.strides[:, None]
    found = lookup.first_rows.astype(np.intp)[:, None].repeat(len(rows), axis=1)
    for table, step in zip(lookup.tables.tolist(), steps, strict=True):
        found[table] += step
    standing = lookup.masks.take(found[0], axis=0)
    scratch = np.empty_like(standing)
    for table in found[1:]:
        standing &= lookup.masks.take(table, axis=0, out=scratch, mode="clip")
    # The highest bit is the first leaf that stands, and a float's exponent tells which it is.
    # With the bit below it cleared, rounding cannot carry into the exponent.
    standing &= np.invert(np.right_shift(standing, 1, out=scratch), out=scratch)
    leaves = standing.astype(np.float32).view(np.int32)
    leaves >>= 23
    trees, bits = tables.leaves.shape
    np.subtract(np.arange(1, trees + 1, dtype=np.int32) * bits + 126, leaves, out=leaves)
    sums = tables.leaves.take(leaves, mode="clip").sum(axis=1, dtype=np.int32)
    return sums.astype(np.float32) * np.float32(tables.unit)


def _lookup(splits: dict[int, list[_Split]], all_standing: Array) -> Lookup:
    intervals = [_intervals(own, all_standing) for own in splits.values()]
    sizes = [len(masks) for _, masks in intervals]
    cuts = np.full((len(splits), max(sizes, default=0)), np.inf, np.float32)
    homes, strides = np.zeros((2, len(splits)), np.int32)
    tables = [all_standing]
    for feature in np.argsort(sizes):
        own_cuts, masks = intervals[feature]
        if len(tables[-1]) > 1 and len(tables[-1]) * len(masks) > SHARED_ROWS:
            tables.append(all_standing)
        cuts[feature, : len(own_cuts)] = own_cuts
        homes[feature], strides[feature] = len(tables) - 1, len(tables[-1])
        tables[-1] = np.concatenate(masks[:, None] & tables[-1])
    first_rows = np.cumsum([0, *map(len, tables[:-1])], dtype=np.int32)
    columns = np.array(list(splits), int)
    return Lookup(columns, cuts, homes, strides, first_rows, np.concatenate(tables))


def _walk(
    node: dict[str, Any], tree: int, values: list[float], splits: dict[int, list[_Split]]
) -> None:
    if "leaf_coeff" in node:
        raise UnfitModelError("linear trees do not fit")
    if "leaf_value" in node:
        values.append(node["leaf_value"])
        return
    first = len(values)
    _walk(node["left_child"], tree, values, splits)
    splits[node["split_feature"]].append(_Split(tree, node, range(first, len(values))))
    _walk(node["right_child"], tree, values, splits)


def _cuts(splits: list[_Split]) -> Array:
    cuts = {np.nextafter(-ZERO, -1), ZERO, np.inf}  # zero has an interval of its own
    for split in splits:
        if split.node["decision_type"] == "<=":
            cuts.add(_threshold(split.node))
        else:  # a category is a value cut toward zero: 0 is (-1, 1), and 1 is [1, 2)
            last = max(_categories(split.node))
            if last > MAX_CATEGORY:
                raise UnfitModelError(f"only categories up to {MAX_CATEGORY} fit")
            cuts.update([-1.0, *np.nextafter(np.arange(1.0, last + 2), 0)])
    exact = np.array(list(cuts))
    near = exact.astype(np.float32)
    return np.unique(np.where(near > exact, np.nextafter(near, -np.inf), near))  # rounded down


def _intervals(splits: list[_Split], all_standing: Array) -> tuple[Array, Array]:
    """One feature's cuts and masks, from trying every split on a value of each interval."""
    cuts = _cuts(splits)
    samples = np.append(np.nan, np.where(np.abs(cuts) <= ZERO, 0, cuts))
    masks = all_standing.repeat(len(samples), axis=0)
    bits = 8 * masks.itemsize
    for tree, node, left in splits:
        ruled_out = (1 << bits - left.start) - (1 << bits - left.stop)
        masks[~_goes_left(node, samples), tree] &= ~masks.dtype.type(ruled_out)
    matters = np.append((masks[1:-1] != masks[2:]).any(axis=1), True)
    return cuts[matters], masks[np.append(True, matters)]


def _goes_left(node: dict[str, Any], values: Array) -> Array:
    if node["decision_type"] != "<=":
        return np.isin(np.trunc(values), _categories(node))
    known = np.where(np.isnan(values), 0, values)
    missing = {"NaN": np.isnan(values), "Zero": known == 0, "None": False}[node["missing_type"]]
    return np.where(missing, node["default_left"], known <= _threshold(node))


def _threshold(node: dict[str, Any]) -> float:
    return np.inf if node["threshold"] >= 1e300 else node["threshold"]  # JSON has no infinity


def _categories(node: dict[str, Any]) -> list[int]:
    return [int(category) for category in str(node["threshold"]).split("||")]

"""A LightGBM model as tables of bit masks, for `models.scorer`.

Number a tree's leaves from left to right. A split that sends a row right rules out the leaves
on its left, and the row's leaf is the lowest that remains (the QuickScorer idea). A feature's
thresholds cut its range into intervals in which every split goes one way, so a value is worth
one row of a table: for each tree, the mask of the leaves that this value leaves standing.
"""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from features.ragged import Array

ZERO = float(np.float32(1e-35))  # LightGBM reads anything this small as 0
TREE_MULTIPLE = 8  # trees are padded to whole vector registers
MAX_CATEGORY = 1024
ALL_STANDING = 0  # the row of masks that rules out no leaf


class UnfitModelError(ValueError):
    """Masks cannot express this model."""


@dataclass(frozen=True)
class Tables:
    cuts: Array  # feature x a power of two: upper ends of its intervals, padded with inf
    first_rows: Array  # per feature: its row for NaN, which those for its intervals follow
    masks: Array  # row x tree
    leaves: Array  # tree x leaf, in whole units: integers add several times faster than floats
    unit: float


class _Split(NamedTuple):
    tree: int
    node: dict[str, Any]
    left_leaves: int  # as bits


def tabulate(dump: dict[str, Any]) -> Tables:
    """From `Booster.dump_model()`."""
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

    features = range(dump["max_feature_idx"] + 1)
    cuts = [_cuts(splits[feature]) for feature in features]
    dtype = np.dtype(f"u{bits // 8}")
    masks = [np.full((1, width), ~dtype.type(0))]
    masks += [_masks(splits[feature], cuts[feature], width, dtype) for feature in features]
    padded = np.full((len(cuts), 1 << (max(map(len, cuts)) - 1).bit_length()), np.inf)
    for row, own in zip(padded, cuts, strict=True):
        row[: len(own)] = own
    first_rows = np.cumsum([len(own) for own in masks[:-1]])
    unit = float(np.abs(leaves).max(axis=1).sum() + 1) / 2**30  # so that no sum can overflow
    whole = np.rint(leaves / unit).astype(np.int32)
    return Tables(padded, first_rows, np.concatenate(masks), whole, unit)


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
    splits[node["split_feature"]].append(_Split(tree, node, (1 << len(values)) - (1 << first)))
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
    return np.array(sorted(cuts))


def _masks(splits: list[_Split], cuts: Array, trees: int, dtype: np.dtype[Any]) -> Array:
    """Try every split on NaN and on one value of each interval."""
    samples = np.concatenate([[np.nan], np.where(np.abs(cuts) <= ZERO, 0, cuts)])
    masks = np.full((len(samples), trees), ~dtype.type(0))
    for split in splits:
        masks[~_goes_left(split.node, samples), split.tree] &= ~dtype.type(split.left_leaves)
    return masks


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

"""The mask scorer: LightGBM's own result, at a few ANDs and one add per tree.

Masks are joined by AND, so they factor. All of a viewer's features fold into one mask per tree
and all of a candidate's into another, once per person; a pair adds only its pair features.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import int32, njit, uint64
from numba.extending import intrinsic

from features.ragged import Array
from models.scoring.scorer_tables import Lookup, Tables

CHUNK = 1024  # values that meet every cut while they are in the cache


def fold(lookup: Lookup, values: Array) -> Array:
    """Person x tree: the leaves that `values` (feature x person) leave standing."""
    return _fold(lookup.masks, _rows(lookup, values))


def raw_scores(
    tables: Tables, viewers: tuple[Array, Array], candidates: tuple[Array, Array], values: Array
) -> Array:
    """The sum of the trees for each pair, whose `values` are pair feature x pair.

    Each side is its people's folded masks, and each pair's row in them.
    """
    lookup = tables.lookups["pair"]
    found = _rows(lookup, values)
    sums = _score(lookup.masks, tables.leaves.ravel(), *viewers, *candidates, found)
    return sums.astype(np.float32) * np.float32(tables.unit)


def score_matrix(tables: Tables, matrix: Array) -> Array:
    """`raw_scores`, from the rows that `Booster.predict` takes."""
    values = {kind: matrix.T[lookup.columns] for kind, lookup in tables.lookups.items()}
    viewers, candidates = (
        (fold(tables.lookups[side], values[side]), np.arange(len(matrix)))
        for side in ("viewer", "candidate")
    )
    return raw_scores(tables, viewers, candidates, values["pair"])


def _rows(lookup: Lookup, values: Array) -> Array:
    """Table x value: the row of masks."""
    rows = lookup.first_rows[:, None].repeat(values.shape[1], axis=1)
    _step_past_cuts(rows, lookup.cuts, lookup.tables, lookup.strides, np.ascontiguousarray(values))
    return rows


@njit(cache=True, nogil=True)
def _step_past_cuts(rows: Array, cuts: Array, tables: Array, strides: Array, values: Array) -> None:
    """In vector registers, comparing with every cut is faster than a binary search."""
    for feature, stride in enumerate(strides):
        for start in range(0, values.shape[1], CHUNK):
            chunk, found = values[feature, start : start + CHUNK], rows[tables[feature], start:]
            for i in range(len(chunk)):
                found[i] += stride if chunk[i] == chunk[i] else int32(0)
            for cut in cuts[feature]:
                if cut == np.inf:
                    break
                for i in range(len(chunk)):
                    found[i] += stride if chunk[i] > cut else int32(0)


@intrinsic
def _leading_zeros(_: Any, word: Any) -> tuple[Any, Any]:
    """The processor's instruction, for a word that is not zero."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctlz(arguments[0], ir.Constant(ir.IntType(1), 1))

    return word(word), generate


# Indices are unsigned from here on: Numba would check a signed one for wrapping around.


@njit(cache=True, nogil=True)
def _fold(masks: Array, found: Array) -> Array:
    folded = np.empty((found.shape[1], masks.shape[1]), masks.dtype)
    for person in range(uint64(len(folded))):
        for tree in range(uint64(masks.shape[1])):
            folded[person, tree] = masks[uint64(found[0, person]), tree]
        for row in found[1:, person]:
            for tree in range(uint64(masks.shape[1])):
                folded[person, tree] &= masks[uint64(row), tree]
    return folded


@njit(cache=True, nogil=True)
def _score(
    masks: Array,
    leaves: Array,
    viewer_masks: Array,
    viewers: Array,
    candidate_masks: Array,
    candidates: Array,
    found: Array,
) -> Array:
    masks = masks.copy()  # Numba aligns its own arrays for vector loads, and NumPy does not
    trees, bits = uint64(masks.shape[1]), uint64(8 * masks.itemsize)
    standing, sums = np.empty(trees, masks.dtype), np.empty(len(viewers), np.int32)
    last = len(found) - 1
    for pair in range(uint64(len(sums))):
        viewer, candidate = uint64(viewers[pair]), uint64(candidates[pair])
        row = uint64(found[0, pair])
        for tree in range(trees):
            both = viewer_masks[viewer, tree] & candidate_masks[candidate, tree]
            standing[tree] = both & masks[row, tree]
        for table in range(1, len(found), 2):  # two at a time; the last may come twice
            row, other = uint64(found[table, pair]), uint64(found[min(table + 1, last), pair])
            for tree in range(trees):
                standing[tree] &= masks[row, tree] & masks[other, tree]
        total = int32(0)
        for tree in range(trees):
            total = int32(total + leaves[tree * bits + _leading_zeros(standing[tree])])
        sums[pair] = total
    return sums

"""The mask scorer: LightGBM's own result, at a few ANDs and one add per tree.

Masks are joined by AND, so they factor. All of a viewer's features fold into one mask per tree
and all of a candidate's into another, once per person; a pair adds only its pair features.
"""

import numpy as np
from numba import int32, njit, uint64
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.cpython.unsafe.tuple import tuple_setitem

from features.ragged import Array
from models.scorer_tables import ALL_STANDING, Tables

CHUNK = 256  # pairs whose table rows are looked up together


def fold(tables: Tables, features: Array, values: Array) -> Array:
    """Person x tree: the leaves that `values` (feature x person) leave standing."""
    return _fold(tables.cuts[features], tables.first_rows[features], tables.masks, values)


def raw_scores(
    tables: Tables,
    viewers: tuple[Array, Array],
    candidates: tuple[Array, Array],
    features: Array,
    values: Array,
) -> Array:
    """The sum of the trees for each pair.

    Each side is its people's folded masks, and each pair's row in them. `values` is pair
    feature x pair, and `features` says which of the model's features those are.
    """
    lookup = tables.cuts[features], tables.first_rows[features], tables.masks
    # A tuple's length is part of its type, so Numba unrolls the loop over the pair features.
    rows = (np.uint64(ALL_STANDING),) * max(len(features), 1)
    sums = _score(*lookup, tables.leaves.ravel(), *viewers, *candidates, values, rows)
    return sums.astype(np.float32) * np.float32(tables.unit)


# Indices are unsigned throughout: Numba would check a signed one for wrapping around.


@njit(cache=True, nogil=True)
def _find_rows(cuts: Array, first_rows: Array, values: Array, start: int, rows: Array) -> None:
    """Table rows for a chunk of values, by binary searches that run abreast and never branch."""
    count = min(CHUNK, values.shape[1] - start)
    for feature in range(len(values)):
        own, found, chunk = cuts[feature], rows[feature], values[feature, start:]
        found[:] = 0
        step = uint64(len(own) // 2)
        while step:
            if own[step - uint64(1)] < np.inf:
                for i in range(uint64(count)):
                    found[i] += step * uint64(own[found[i] + step - uint64(1)] < chunk[i])
            step >>= uint64(1)
        for i in range(uint64(count)):
            found[i] += uint64(first_rows[feature]) + uint64(chunk[i] == chunk[i])


@njit(cache=True, nogil=True)
def _fold(cuts: Array, first_rows: Array, masks: Array, values: Array) -> Array:
    folded = np.empty((values.shape[1], masks.shape[1]), masks.dtype)
    rows = np.empty((len(values), CHUNK), np.uint64)
    for person in range(len(folded)):
        if person % CHUNK == 0:
            _find_rows(cuts, first_rows, values, person, rows)
        for tree in range(uint64(masks.shape[1])):
            folded[person, tree] = masks[ALL_STANDING, tree]
        for feature in range(len(values)):
            row = rows[feature, person % CHUNK]
            for tree in range(uint64(masks.shape[1])):
                folded[person, tree] &= masks[row, tree]
    return folded


@njit(cache=True, nogil=True)
def _score(
    cuts: Array,
    first_rows: Array,
    masks: Array,
    leaves: Array,
    viewer_masks: Array,
    viewers: Array,
    candidate_masks: Array,
    candidates: Array,
    values: Array,
    rows: tuple[np.uint64, ...],
) -> Array:
    masks = masks.copy()  # Numba aligns its own arrays for vector loads, and NumPy does not
    trees, bits = uint64(masks.shape[1]), uint64(8 * masks.itemsize)
    found = np.full((len(rows), CHUNK), ALL_STANDING, np.uint64)
    standing, sums = np.empty(trees, masks.dtype), np.empty(len(viewers), np.int32)
    for pair in range(len(sums)):
        if pair % CHUNK == 0:
            _find_rows(cuts, first_rows, values, pair, found)
        for feature in range(len(rows)):
            rows = tuple_setitem(rows, feature, found[feature, pair % CHUNK])
        viewer, candidate = uint64(viewers[pair]), uint64(candidates[pair])
        for tree in range(trees):
            mask = viewer_masks[viewer, tree] & candidate_masks[candidate, tree]
            for row in rows:
                mask &= masks[row, tree]
            standing[tree] = mask
        total = int32(0)
        for tree in range(trees):
            total = int32(total + leaves[tree * bits + trailing_zeros(standing[tree])])
        sums[pair] = total
    return sums

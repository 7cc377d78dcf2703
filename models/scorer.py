"""The mask scorer: LightGBM's own result, at a few ANDs and one add per tree.

Masks are joined by AND, so they factor. All of a viewer's features fold into one mask per tree
and all of a candidate's into another, once per person; a pair adds only its pair features.
"""

import numpy as np
from numba import njit, uint64
from numba.cpython.unsafe.numbers import trailing_zeros

from features.ragged import Array
from models.scorer_tables import Tables

CHUNK = 256  # pairs whose table rows are looked up together


def fold(tables: Tables, features: Array, values: Array) -> Array:
    """Person x tree: the leaves that `values` (feature x person) leave standing."""
    masks = np.full((values.shape[1], len(tables.leaves)), ~tables.masks.dtype.type(0))
    _fold(tables.cuts[features], tables.first_rows[features], tables.masks, values, masks)
    return masks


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
    scores = np.empty(values.shape[1], np.float32)
    lookup = tables.cuts[features], tables.first_rows[features], tables.masks
    _score(*lookup, tables.leaves.ravel(), *viewers, *candidates, values, scores)
    return scores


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
            for i in range(uint64(count)):
                found[i] += step * uint64(own[found[i] + step - uint64(1)] < chunk[i])
            step >>= uint64(1)
        for i in range(uint64(count)):
            found[i] += uint64(first_rows[feature]) + uint64(chunk[i] == chunk[i])


@njit(cache=True, nogil=True)
def _fold(cuts: Array, first_rows: Array, masks: Array, values: Array, out: Array) -> None:
    rows = np.empty((len(values), CHUNK), np.uint64)
    for person in range(len(out)):
        if person % CHUNK == 0:
            _find_rows(cuts, first_rows, values, person, rows)
        for feature in range(len(values)):
            row = rows[feature, person % CHUNK]
            for tree in range(uint64(masks.shape[1])):
                out[person, tree] &= masks[row, tree]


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
    out: Array,
) -> None:
    trees, bits = uint64(masks.shape[1]), uint64(8 * masks.itemsize)
    rows = np.empty((len(values), CHUNK), np.uint64)
    alive = np.empty(trees, masks.dtype)
    for pair in range(len(out)):
        if pair % CHUNK == 0:
            _find_rows(cuts, first_rows, values, pair, rows)
        viewer, candidate = uint64(viewers[pair]), uint64(candidates[pair])
        for tree in range(trees):
            alive[tree] = viewer_masks[viewer, tree] & candidate_masks[candidate, tree]
        for feature in range(len(values)):
            row = rows[feature, pair % CHUNK]
            for tree in range(trees):
                alive[tree] &= masks[row, tree]
        a = b = c = d = np.float32(0)  # four sums, since each add waits for the one before
        for tree in range(uint64(0), trees, uint64(4)):
            at, base = uint64(tree), uint64(tree) * bits
            a += leaves[base + trailing_zeros(alive[at])]
            b += leaves[base + bits + trailing_zeros(alive[at + uint64(1)])]
            c += leaves[base + bits * uint64(2) + trailing_zeros(alive[at + uint64(2)])]
            d += leaves[base + bits * uint64(3) + trailing_zeros(alive[at + uint64(3)])]
        out[pair] = (a + b) + (c + d)

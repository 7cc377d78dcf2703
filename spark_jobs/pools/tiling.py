"""The geometry of `pools`, in NumPy: cutting H3 cells into tiles, and sampling their pools."""

import math
from dataclasses import dataclass
from functools import cached_property

import h3.api.basic_int as h3
import numpy as np
from scipy.spatial import KDTree

from features import hashing
from features.geo import AREA_RESOLUTION, SLACK_KM
from features.ragged import Array, Ragged
from features.vocabulary import MAX_DISTANCE_KM

SUITED = 0.2  # about the share of neighbours whom gender and age allow
# What things cost, in pairs scored by the model.
VIEWER_WORK = 150
ESTIMATE_WORK = 0.1  # the cheap estimate of one pair
ADMIRER_WORK = 20  # bringing one along; it also keeps a tile's memory in bounds
WAVE = 8  # tiles
NEAR_KM = 5  # a sampled pool takes from a cell this far away a quarter of what it takes at home


@dataclass(frozen=True)
class Census:
    """Who lives where. A row per inhabited cell, in H3 order, which keeps neighbours together."""

    cell: Array
    point: Array  # cell x 3, in km from the Earth's centre: chords are never longer than arcs
    people: Array  # the active
    dormant: Array
    viewers: Array
    radius: Array  # the widest among the cell's people
    reaching: Array  # by whole km: the share of all people whose radius is at least that
    mean_weight: float  # of the weights that `draw` is given for the active
    mean_admirers: float = 0

    @cached_property
    def area(self) -> Array:
        return np.array([h3.cell_to_parent(cell, AREA_RESOLUTION) for cell in self.cell.tolist()])

    @cached_property
    def neighbours(self) -> Array:
        """About how many people are within both radii of someone in each cell."""
        _, first, area = np.unique(self.area, return_index=True, return_inverse=True)
        tree = KDTree(self.point[first])
        near = tree.sparse_distance_matrix(tree, MAX_DISTANCE_KM, output_type="ndarray")
        mutual = self.reaching[near["v"].astype(int)] ** 2
        residents = np.bincount(area, self.people + self.dormant)
        return np.bincount(near["i"], residents[near["j"]] * mutual)[area]


@dataclass(frozen=True)
class Tiling:
    """Lay the cells' work end to end, and cut it into equal lengths.

    That splits a dense cell among several tiles, and merges sparse cells into one.
    """

    census: Census
    bounds: Array  # where each cell's work starts, in tiles; then where the last one's ends
    count: int
    work: float  # of one tile, in pairs
    cap: int
    seed: int

    @classmethod
    def cut(cls, census: Census, tile_pairs: int, budget: int, cap: int, seed: int) -> "Tiling":
        eligible = SUITED * np.minimum(census.neighbours, cap)
        each = VIEWER_WORK + ADMIRER_WORK * census.mean_admirers + ESTIMATE_WORK * eligible
        ends = np.cumsum(census.viewers * (each + np.minimum(eligible, budget)))
        count = min(_in_full_waves(math.ceil(ends[-1] / tile_pairs)), int(census.viewers.sum()))
        work = float(ends[-1] / count)
        return cls(census, np.concatenate([[0], ends / work]), count, work, cap, seed)

    def tile_of(self, ids: Array, cells: Array) -> Array:
        """Each viewer's tile."""
        row = np.searchsorted(self.census.cell, cells)
        start, end = self.bounds[row], self.bounds[row + 1]
        along = start + (end - start) * hashing.uniform(ids, self.seed)
        return np.minimum(along.astype(np.int32), self.count - 1)

    def home(self, tile: int) -> Array:
        """The census rows in which the tile's viewers can live."""
        overlaps = (self.bounds[:-1] <= tile + 1) & (self.bounds[1:] >= tile)
        return np.flatnonzero(overlaps & (self.census.viewers > 0))

    def reach(self, tile: int) -> tuple[Array, Array, Array, Array]:
        """The census rows that feed the tile's pool: each with its distance, and its strides
        for the active and for the dormant, who get only the room that the active leave."""
        census, home = self.census, self.home(tile)
        points, radius = census.point[home], census.radius[home].max() + SLACK_KM
        low, high = points.min(axis=0) - radius, points.max(axis=0) + radius
        rows = np.flatnonzero(((census.point >= low) & (census.point <= high)).all(axis=1))
        km, _ = KDTree(points).query(census.point[rows], distance_upper_bound=radius)
        within = km <= census.radius[rows] + SLACK_KM
        rows, km = rows[within], np.maximum(km[within] - SLACK_KM, 0)
        reaching = census.reaching[np.ceil(km).astype(int)]
        active, dormant = census.people[rows] * reaching, census.dormant[rows] * reaching
        # The tile's viewers are in its pool in any case, and a thin sample has few of them.
        viewers = census.viewers[home] @ self._shares(home, tile)
        room = max(self.cap - viewers * (1 - self.cap / max(active.sum(), self.cap)), self.cap / 2)
        strides = self._strides(rows, km, active, room, census.mean_weight)
        return rows, km, strides, self._strides(rows, km, dormant, self.cap - active.sum(), 1)

    def _shares(self, rows: Array, tile: int) -> Array:
        """How much of each of these cells' work is the tile's."""
        start, end = self.bounds[rows], self.bounds[rows + 1]
        return (np.minimum(end, tile + 1) - np.maximum(start, tile)) / (end - start)

    def _strides(self, rows: Array, km: Array, offered: Array, room: float, weight: float) -> Array:
        """Thin those on offer to fit the room: far cells most, and sparse country least."""
        census = self.census
        if room <= 0 or offered.sum() <= room:
            return np.full(len(rows), 1.0 if room > 0 else np.inf)
        claim = 1 / ((1 + km / NEAR_KM) ** 2 * np.sqrt(census.neighbours[rows]))
        low, high = 1e-9, 1e12
        for _ in range(40):
            scale = np.sqrt(low * high)
            is_over = (offered * np.minimum(1, scale * claim)).sum() > room
            low, high = (low, scale) if is_over else (scale, high)
        return np.maximum(1, weight / (low * claim))


def _in_full_waves(tasks: int) -> int:
    """Cores come in powers of two, and a last wave that is not full leaves some of them idle."""
    wave = min(1 << (tasks - 1).bit_length(), WAVE)
    return math.ceil(tasks / wave) * wave


def draw(starts: Array, ends: Array, weights: Array, strides: Array, offsets: Array) -> Ragged:
    """Systematic samples, at a cost that follows their size and not the crowd's.

    Lay the people's whole-number weights end to end. Sample i takes whoever stands at every
    `strides[i]`th unit between rows `starts[i]` and `ends[i]`, so a stride of 1 takes them all.
    """
    edges = np.concatenate([[0], np.cumsum(weights)])
    counts = np.ceil((edges[ends] - edges[starts]) / strides - offsets).astype(np.int64)
    sample = np.repeat(np.arange(len(counts)), counts)
    nth = np.arange(len(sample)) - (np.cumsum(counts) - counts)[sample]
    units = edges[starts][sample] + ((nth + offsets[sample]) * strides[sample]).astype(np.int64)
    rows = np.minimum(np.searchsorted(edges, units, "right") - 1, ends[sample] - 1)
    is_first = (nth == 0) | (rows != np.roll(rows, 1))
    return Ragged.from_lengths(rows[is_first], np.bincount(sample[is_first], minlength=len(counts)))

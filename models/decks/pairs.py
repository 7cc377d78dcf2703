"""The pairs that pass every filter, for a block of viewers."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from features import bloom, eligibility
from features.activity import is_active
from features.people import People
from features.ragged import Array, Ragged
from models.scoring.rankers import Ranker

PAIRS_AT_ONCE = 32768  # their columns then stay in the processor's cache


@dataclass(frozen=True)
class Pairs:
    """Some viewers' candidates, grouped by viewer."""

    viewers: People
    candidates: People
    bounds: Array  # where each viewer's pairs start, and where the last one's end
    admires: Array  # whether the candidate already likes the viewer

    def __getitem__(self, kept: Array) -> "Pairs":
        """`kept` is in rising order."""
        bounds = np.searchsorted(kept, self.bounds)
        return Pairs(self.viewers[kept], self.candidates[kept], bounds, self.admires[kept])

    def chances(self, ranker: Ranker) -> tuple[Array, Array]:
        """Of a like, and of being liked back.

        Viewers of a block share most candidates. The pairs are scored a few candidates at a
        time, so that each one's data is fetched from memory once and not once per viewer.
        """
        batch = self.candidates.rows // (len(self.candidates.everyone) // 256 + 1)
        order = batch.astype(np.uint8).argsort(kind="stable")
        like, liked_back = np.empty((2, len(order)), np.float32)
        for start in range(0, len(order), PAIRS_AT_ONCE):
            some = order[start : start + PAIRS_AT_ONCE]
            viewers, candidates = self.viewers[some], self.candidates[some]
            like[some], liked_back[some] = ranker(viewers, candidates), ranker(candidates, viewers)
        return like, liked_back

    def top(self, values: Array, count: int, among: Array | None = None) -> Array:
        """Each viewer's `count` pairs of the highest value, as a mask."""
        if among is not None:
            rows, chosen = np.flatnonzero(among), np.zeros(len(values), bool)
            chosen[rows] = self[rows].top(values[rows], count)
            return chosen
        chosen = np.zeros(len(values), bool)
        for start, end in pairwise(self.bounds.tolist()):
            if end - start <= count:
                chosen[start:end] = True
            elif count:
                chosen[start:end][values[start:end].argpartition(-count)[-count:]] = True
        return chosen


def eligible_pairs(
    viewers: People, candidates: People, left_after: Counter[str] | None = None
) -> Pairs:
    """The pairs that pass every filter. `candidates` is in id order."""
    allowed = np.ones((len(viewers), len(candidates)), bool)
    for name, passes in _verdicts(viewers, candidates):
        allowed &= passes
        if left_after is not None:
            left_after[name] += int(np.count_nonzero(allowed))
    cells = np.flatnonzero(allowed)
    bounds = np.searchsorted(cells, np.arange(len(viewers) + 1) * len(candidates))
    rows = np.repeat(np.arange(len(viewers)), np.diff(bounds))
    admires = (_listed(viewers.admirers, candidates) & is_active(candidates)).ravel()[cells]
    return Pairs(viewers[rows], candidates[cells - rows * len(candidates)], bounds, admires)


def _verdicts(viewers: People, candidates: People) -> Iterator[tuple[str, Array]]:
    """Each filter's name, and the viewer x candidate matrix of who passes it."""
    column = viewers[:, None]
    yield "pool", column.id != candidates.id
    for name, allows in eligibility.FILTERS.items():
        yield name, allows(column, candidates)
    yield "blocked", ~_listed(viewers.blocked, candidates)
    yield "seen", ~bloom.has_seen(column, candidates)


def _listed(lists: Ragged, candidates: People) -> Array:
    """Viewer x candidate: whether the candidate is on the viewer's list of ids."""
    listed = np.zeros((len(lists), len(candidates)), bool)
    listed[find(lists, candidates)] = True
    return listed


def find(lists: Ragged, people: People) -> tuple[Array, Array]:
    """For each listed id that is among the people: the row of its list, and its own."""
    ids, rows = lists.flatten()
    starts, ends = (np.searchsorted(people.id, ids, side) for side in ("left", "right"))
    return rows[starts < ends], starts[starts < ends]

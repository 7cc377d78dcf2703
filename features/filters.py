"""Whether people pass each other's filters on attributes. See `features.traits` for the rule.

Each attribute's traits are first renumbered to what the pool's filters tell apart, so that a
pair costs a byte or two.
"""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from features import traits
from features.people import People
from features.ragged import Array


class _Uses(NamedTuple):
    """One attribute in two pools. `wanted_by` and `held_by` are rows, in rising order."""

    lows: Array
    highs: Array
    wanted_by: Array
    choosers: int
    held: Array
    held_by: Array
    others: int


class _Between:
    """For an attribute of which nobody has two traits, or wants two ranges: a number, say."""

    def __init__(self, uses: _Uses) -> None:
        cuts = np.union1d(uses.lows, uses.highs + 1)
        dtype = np.min_scalar_type(len(cuts))
        self.rank = np.zeros(uses.others, dtype)  # a blank lies below every range
        self.rank[uses.held_by] = np.searchsorted(cuts, uses.held, "right")
        self.low = np.zeros(uses.choosers, dtype)
        self.low[uses.wanted_by] = np.searchsorted(cuts, uses.lows, "right")
        self.high = np.full(uses.choosers, len(cuts), dtype)
        self.high[uses.wanted_by] = np.searchsorted(cuts, uses.highs, "right")

    def allows(self, choosers: Array, others: Array) -> Array:
        rank = self.rank[others]
        return (self.low[choosers] <= rank) & (rank <= self.high[choosers])


class _AnyOf:
    """For options, a bit each. Everyone has bit 0, which is what those with no filter want."""

    def __init__(self, uses: _Uses) -> None:
        self.options = np.unique(uses.lows)
        matters = np.isin(uses.held, self.options)
        self.has = self._bytes(uses.held[matters], uses.held_by[matters], uses.others)
        self.has[0] |= 1
        self.wants = self._bytes(uses.lows, uses.wanted_by, uses.choosers)
        self.wants[0] |= ~self.wants.any(axis=0)

    def allows(self, choosers: Array, others: Array) -> Array:
        shared = self.wants[0][choosers] & self.has[0][others]
        for wants, has in zip(self.wants[1:], self.has[1:], strict=True):
            shared |= wants[choosers] & has[others]
        return shared != 0

    def _bytes(self, options: Array, rows: Array, people: int) -> Array:
        byte, bit = np.divmod(np.searchsorted(self.options, options) + 1, 8)
        packed = np.zeros((len(self.options) // 8 + 1, people), np.uint8)
        np.bitwise_or.at(packed, (byte, rows), (1 << bit).astype(np.uint8))
        return packed


_Filters = list[_Between | _AnyOf]
_prepared: WeakKeyDictionary[People, WeakKeyDictionary[People, _Filters]] = WeakKeyDictionary()


def passes(chooser: People, other: People) -> Array:
    """Whether `other` passes every filter of `chooser`. A blank passes none."""
    allowed = np.ones(np.broadcast_shapes(chooser.rows.shape, other.rows.shape), bool)
    by_pool = _prepared.setdefault(chooser.everyone, WeakKeyDictionary())
    if other.everyone not in by_pool:
        by_pool[other.everyone] = _prepare(chooser.everyone, other.everyone)
    for each in by_pool[other.everyone]:
        allowed &= each.allows(chooser.rows, other.rows)
    return allowed


def _prepare(choosers: People, others: People) -> _Filters:
    ends, rows = choosers.wanted.flatten()
    lows, highs, wanted_by = ends[::2].astype(np.int64), ends[1::2].astype(np.int64), rows[::2]
    codes = lows >> traits.VALUE_BITS
    filters: _Filters = []
    for code in np.unique(codes).tolist():
        own = np.flatnonzero(codes == code)
        wanted = lows[own], highs[own], wanted_by[own], len(choosers)
        uses = _Uses(*wanted, *traits.held(others, code), len(others))
        one_each = np.diff(uses.wanted_by).all() and np.diff(uses.held_by).all()
        filters.append(_Between(uses) if one_each else _AnyOf(uses))
    return filters

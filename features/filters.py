"""Whether people pass each other's filters on attributes. See `features.traits` for the rule.

Each attribute's traits are first renumbered to what the pool's filters tell apart, so that a
pair costs a byte or two.
"""

from weakref import WeakKeyDictionary

import numpy as np

from features import traits
from features.people import People
from features.ragged import Array


class _Between:
    """For an attribute of which nobody has two traits, or wants two ranges: a number, say."""

    def __init__(self, seekers: People, others: People, code: int) -> None:
        lows, highs, wanted_by = _wanted(seekers, code)
        held, held_by = traits.held(others, code)
        cuts = np.union1d(lows, highs + 1)
        dtype = np.min_scalar_type(len(cuts))
        self.rank = np.zeros(len(others), dtype)  # a blank lies below every range
        self.rank[held_by] = np.searchsorted(cuts, held, "right")
        self.low = np.zeros(len(seekers), dtype)
        self.low[wanted_by] = np.searchsorted(cuts, lows, "right")
        self.high = np.full(len(seekers), len(cuts), dtype)
        self.high[wanted_by] = np.searchsorted(cuts, highs, "right")

    def allows(self, seekers: Array, others: Array) -> Array:
        rank = self.rank[others]
        return (self.low[seekers] <= rank) & (rank <= self.high[seekers])


class _AnyOf:
    """For options, a bit each. Everyone has bit 0, which is what those with no filter want."""

    def __init__(self, seekers: People, others: People, code: int) -> None:
        wanted, _, wanted_by = _wanted(seekers, code)
        held, held_by = traits.held(others, code)
        self.options = np.unique(wanted)
        matters = np.isin(held, self.options)
        self.has = self._bytes(held[matters], held_by[matters], len(others))
        self.has[0] |= 1
        self.wants = self._bytes(wanted, wanted_by, len(seekers))
        self.wants[0] |= ~self.wants.any(axis=0)

    def allows(self, seekers: Array, others: Array) -> Array:
        shared = self.wants[0][seekers] & self.has[0][others]
        for wants, has in zip(self.wants[1:], self.has[1:], strict=True):
            shared |= wants[seekers] & has[others]
        return shared != 0

    def _bytes(self, options: Array, rows: Array, people: int) -> Array:
        byte, bit = np.divmod(np.searchsorted(self.options, options) + 1, 8)
        packed = np.zeros((len(self.options) // 8 + 1, people), np.uint8)
        np.bitwise_or.at(packed, (byte, rows), (1 << bit).astype(np.uint8))
        return packed


_Filters = list[_Between | _AnyOf]
_prepared: WeakKeyDictionary[People, WeakKeyDictionary[People, _Filters]] = WeakKeyDictionary()


def passes(seeker: People, other: People) -> Array:
    """Whether `other` passes every filter of `seeker`. A blank passes none."""
    allowed = np.ones(np.broadcast_shapes(seeker.rows.shape, other.rows.shape), bool)
    by_pool = _prepared.setdefault(seeker.everyone, WeakKeyDictionary())
    if other.everyone not in by_pool:
        by_pool[other.everyone] = _prepare(seeker.everyone, other.everyone)
    for each in by_pool[other.everyone]:
        allowed &= each.allows(seeker.rows, other.rows)
    return allowed


def _prepare(seekers: People, others: People) -> _Filters:
    filters: _Filters = []
    for code in np.unique(seekers.derived(_all_wanted)[0] >> traits.VALUE_BITS).tolist():
        owners = _wanted(seekers, code)[-1], traits.held(others, code)[-1]
        one_each = all(np.diff(rows).all() for rows in owners)
        filters.append((_Between if one_each else _AnyOf)(seekers, others, code))
    return filters


def _wanted(everyone: People, code: int) -> Array:
    """The ranges that are wanted of one attribute: lows, highs, and the row of who wants each."""
    wanted = everyone.derived(_all_wanted)
    return wanted[:, wanted[0] >> traits.VALUE_BITS == code]


def _all_wanted(everyone: People) -> Array:
    ends, rows = everyone.wanted.flatten()
    return np.stack([ends[::2], ends[1::2], rows[::2]], dtype=np.int64)

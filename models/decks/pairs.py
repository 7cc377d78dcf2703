"""Whom each of a block of viewers may be shown, as a viewer x candidate matrix."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from features import bloom, eligibility
from features.activity import is_active
from features.people import People
from features.ragged import Array, Ragged


def allowed_pairs(viewers: People, candidates: People) -> Array:
    """The pairs that pass every filter. `candidates` is in id order."""
    allowed = every_pair(viewers, candidates)
    for _, passes in _verdicts(viewers, candidates):
        allowed &= passes
    return allowed


def every_pair(viewers: People, candidates: People) -> Array:
    """In place of `allowed_pairs`, for candidates to whom Postgres has applied the rules."""
    return np.ones((len(viewers), len(candidates)), bool)


def admiring_pairs(viewers: People, candidates: People) -> Array:
    """Where the candidate likes the viewer already, and is still around."""
    return _listed(viewers.admirers, candidates) & is_active(candidates)


def left_after_each_filter(viewers: People, candidates: People) -> Counter[str]:
    allowed, left = np.ones((len(viewers), len(candidates)), bool), Counter[str]()
    for name, passes in _verdicts(viewers, candidates):
        allowed &= passes
        left[name] = int(np.count_nonzero(allowed))
    return left


def _verdicts(viewers: People, candidates: People) -> Iterator[tuple[str, Array]]:
    """Each filter's name, and who passes it."""
    column = viewers[:, None]
    yield "pool", column.id != candidates.id
    for name, allows in eligibility.FILTERS.items():
        yield name, allows(column, candidates)
    yield "blocked", ~_listed(viewers.blocked, candidates)
    yield "seen", ~bloom.has_seen(column, candidates)


def _listed(lists: Ragged, candidates: People) -> Array:
    """Whether the candidate is on the viewer's list of ids."""
    listed = np.zeros((len(lists), len(candidates)), bool)
    if len(lists.values):
        listed[find(lists, candidates)] = True
    return listed


def find(lists: Ragged, people: People) -> tuple[Array, Array]:
    """For each listed id that is among the people: the row of its list, and its own."""
    ids, rows = lists.flatten()
    starts, ends = (np.searchsorted(people.id, ids, side) for side in ("left", "right"))
    return rows[starts < ends], starts[starts < ends]

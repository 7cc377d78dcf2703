"""What a person's swipes, given and received, say about them.

`models.learning.ledger` writes these records, and features read them through `state`.
"""

import numpy as np

from features.people import People, per_person
from features.ragged import Array, Ragged
from features.vocabulary import DAY

RANK = 16  # dimensions of taste and style
RATING_PRECISION = 0.7  # of the prior: people differ by about 1.2 in log-odds
TASTE_PRECISION = 6.0  # of the prior on each number of a vector: taste adds about 0.7
LATELY_DAYS = 7  # the half-life of `shown_lately`


def layout(rank: int) -> np.dtype[np.void]:
    """A stored record is minus its rank, and then these fields, all as float32s.

    A short one is filled up with zeros. So add a field only at the end, and let zero mean
    "no history": then every stored record stays readable.
    """
    return np.dtype(
        [
            ("swipes_given", "<f4"),
            ("likes_given", "<f4"),
            ("swipes_received", "<f4"),
            ("likes_received", "<f4"),
            ("shown_lately", "<f4"),  # swipes received, faded up to `last_shown_day`
            ("last_shown_day", "<f4"),  # days since 1970, in UTC
            ("last_swipe_day", "<f4"),
            # The log-odds of a like are the viewer's eagerness, plus the candidate's appeal, plus
            # taste times style. Evidence is precision beyond the prior.
            ("eagerness", "<f4"),
            ("eagerness_evidence", "<f4"),
            ("appeal", "<f4"),
            ("appeal_evidence", "<f4"),
            ("taste", "<f4", (rank,)),
            ("taste_evidence", "<f4"),
            ("style", "<f4", (rank,)),
            ("style_evidence", "<f4"),
        ]
    )


STATE = layout(RANK)
BARE_RANK = 8  # of the first release's records, which begin with a count and not with their rank


def decode(stored: Ragged) -> Array:
    """A `STATE` per person. A vector of another rank is cut, or filled up with zeros."""
    first = stored.padded(1)[:, 0]
    has_rank = first < 0
    ranks = np.where(has_rank, -first, np.where(stored.lengths > 0, BARE_RANK, RANK)).astype(int)
    fields = Ragged(stored.values, stored.starts + has_rank, stored.ends)
    if (ranks == RANK).all():
        return _records(fields, STATE)
    states = np.zeros(len(stored), STATE)
    for rank in np.unique(ranks).tolist():
        rows, shared = np.flatnonzero(ranks == rank), min(rank, RANK)
        records = _records(fields[rows], layout(rank))
        for name in STATE.names or ():
            if STATE[name].shape:
                states[name][rows, :shared] = records[name][:, :shared]
            else:
                states[name][rows] = records[name]
    return states


def encode(states: Array) -> Ragged:
    """The `behaviour` column of `People`."""
    records = np.empty((len(states), 1 + states.itemsize // 4), "<f4")
    records[:, 0] = -states.dtype["taste"].shape[0]
    records[:, 1:] = np.ascontiguousarray(states)[:, None].view("<f4")
    return Ragged.from_lengths(records.ravel(), np.full(len(states), records.shape[1]))


def _records(fields: Ragged, dtype: np.dtype[np.void]) -> Array:
    return fields.padded(dtype.itemsize // 4).astype("<f4", copy=False).view(dtype)[:, 0]


@per_person
def state(people: People) -> Array:
    return decode(people.behaviour)


@per_person
def eagerness(people: People) -> Array:
    return _estimate(people, "eagerness", RATING_PRECISION, 0)


@per_person
def taste(people: People) -> Array:
    return _estimate(people, "taste", TASTE_PRECISION, slice(1, 1 + RANK))


@per_person
def appeal(people: People) -> Array:
    return _estimate(people, "appeal", RATING_PRECISION, 1 + RANK)


@per_person
def style(people: People) -> Array:
    return _estimate(people, "style", TASTE_PRECISION, slice(2 + RANK, None))


def _estimate(people: People, field: str, precision: float, columns: int | slice) -> Array:
    """What swipes have taught, and the first impression for as much as they have left open."""
    learned = state(people)[field]
    if not len(people.impression.values):
        return learned.copy()
    doubt = precision / np.maximum(precision + state(people)[f"{field}_evidence"], precision)
    return np.ascontiguousarray(learned + (_impression(people)[:, columns].T * doubt).T)


@per_person
def _impression(people: People) -> Array:
    return people.impression.padded(2 + 2 * RANK)


def shown_lately(states: Array, day: int | Array) -> Array:
    days_since = np.maximum(day - states["last_shown_day"], 0)
    return states["shown_lately"] * 0.5 ** (days_since / LATELY_DAYS)


@per_person
def times_shown(people: People) -> Array:
    """How often others have lately decided on the person's card."""
    return shown_lately(state(people), people.now // DAY)

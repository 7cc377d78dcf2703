"""What a person's swipes, given and received, say about them.

`models.learning.ledger` writes these records, and features read them through `state`.
"""

import numpy as np

from features.people import People, per_person
from features.ragged import Array, Ragged
from features.vocabulary import DAY

RANK = 8  # dimensions of taste and style
LATELY_DAYS = 7  # the half-life of `shown_lately`

# Records are stored as bare float32s, and a short one is filled up with zeros. So add a field
# only at the end, and let zero mean "no history": then every stored record stays readable.
STATE = np.dtype(
    [
        ("swipes_given", "<f4"),
        ("likes_given", "<f4"),
        ("swipes_received", "<f4"),
        ("likes_received", "<f4"),
        ("shown_lately", "<f4"),  # swipes received, faded up to `last_shown_day`
        ("last_shown_day", "<f4"),  # days since 1970, in UTC
        ("last_swipe_day", "<f4"),
        # The log-odds of a like are the viewer's eagerness, plus the candidate's appeal, plus
        # the viewer's taste times the candidate's style. Evidence is precision beyond the prior.
        ("eagerness", "<f4"),
        ("eagerness_evidence", "<f4"),
        ("appeal", "<f4"),
        ("appeal_evidence", "<f4"),
        ("taste", "<f4", RANK),
        ("taste_evidence", "<f4"),
        ("style", "<f4", RANK),
        ("style_evidence", "<f4"),
    ]
)
WIDTH = STATE.itemsize // 4


def decode(stored: Ragged) -> Array:
    """A `STATE` per person."""
    return stored.padded(WIDTH).astype("<f4", copy=False).view(STATE)[:, 0]


def encode(states: Array) -> Ragged:
    """The `behaviour` column of `People`."""
    values = np.ascontiguousarray(states).view("<f4")
    return Ragged.from_lengths(values, np.full(len(states), WIDTH))


@per_person
def state(people: People) -> Array:
    return decode(people.behaviour)


def shown_lately(states: Array, day: int | Array) -> Array:
    days_since = np.maximum(day - states["last_shown_day"], 0)
    return states["shown_lately"] * 0.5 ** (days_since / LATELY_DAYS)


@per_person
def times_shown(people: People) -> Array:
    """How often others have lately decided on the person's card."""
    return shown_lately(state(people), people.now // DAY)

"""Many people as columns: the one form in which the deck builder and the features see them."""

from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any

import numpy as np

from features.ragged import Array, Ragged
from features.vocabulary import DAY

# What is read of a profile, as SQL over the row `p`. The lake's snapshots and the live query
# both select exactly this, which is how batch and live come to score a pair alike.
PROFILE_COLUMNS = {
    "id": "p.id",
    "version": "p.version",
    "cell": "p.cell",
    "x": "p.x",
    "y": "p.y",
    "z": "p.z",
    "birth_day": "p.birth_date - DATE '1970-01-01'",
    "gender": "p.gender",
    "interested_in": "p.interested_in",
    "age_min": "p.age_min",
    "age_max": "p.age_max",
    "max_distance_km": "p.max_distance_km",
    "interests": "p.interest_codes",
    "required_interests": "p.required_codes",
    "bio_length": "char_length(p.bio)",
    "photo_count": "cardinality(p.photo_ids)",
    "created_at": "date_part('epoch', p.created_at)",
    "last_active_at": "date_part('epoch', p.last_active_at)",
}

# Columns that hold a list per person. They are stored as bytes, and are empty if left out.
LISTS = {
    "interests": "<u8",
    "required_interests": "<u8",
    "behaviour": "<f4",
    "seen": "<u8",
    "blocked": "<i8",
    "admirers": "<i8",
}
_DTYPES = {
    **dict.fromkeys(["gender", "interested_in", "age_min", "age_max", "max_distance_km"], "u1"),
    **dict.fromkeys(["demand", "boost"], "f4"),
}


class People:
    """`people[rows]` selects lazily: a column is gathered when it is first read.

    `rows` may repeat, as in the two sides of a list of pairs, and may have any shape, so that
    `f(people[a[:, None]], people[b])` is a matrix.
    """

    id: Array
    version: Array
    cell: Array
    x: Array  # x, y, z: the snapped position on the unit sphere
    y: Array
    z: Array
    birth_day: Array  # days since 1970
    age: Array  # whole years on the UTC date of `now`
    gender: Array
    interested_in: Array
    age_min: Array
    age_max: Array
    max_distance_km: Array
    interests: Ragged  # hashes of the names
    required_interests: Ragged
    bio_length: Array
    photo_count: Array
    created_at: Array  # Unix seconds, like the next two
    last_active_at: Array
    now: Array  # the moment at which the person is described; it differs by row in training

    behaviour: Ragged  # laid out by features.behaviour
    demand: Array  # see models.decks.allocation; NaN where unknown
    boost: Array  # 1 where there is none

    seen: Ragged  # a filter of whom they swiped (features.bloom)
    blocked: Ragged  # ids, in either direction
    admirers: Ragged  # ids of those who like them and wait for an answer

    def __init__(self, columns: Mapping[str, Any], now: float | Array) -> None:
        """`columns` holds arrays or sequences; a list column is a `Ragged` or bytes per person."""
        count = len(columns["id"])
        defaults = {"demand": np.full(count, np.nan), "boost": np.ones(count)}
        for name, values in {**defaults, **columns}.items():
            if name not in LISTS:
                setattr(self, name, np.asarray(values, _DTYPES.get(name)))
        for name, dtype in LISTS.items():
            lists = columns.get(name, Ragged.empty(count, dtype))
            is_ready = isinstance(lists, Ragged)
            setattr(self, name, lists if is_ready else Ragged.from_bytes(lists, dtype))
        self.now = np.broadcast_to(np.asarray(now, float), count)
        years = (_yyyymmdd(self.now // DAY) - _yyyymmdd(self.birth_day)) // 10000
        self.age = years.clip(0, 255).astype(np.uint8)
        self.everyone = self
        self.rows: Array = np.arange(count)  # in `everyone`
        self._derived: dict[Callable[[People], Array], Array] = {}
        self._mutual: dict[Callable[[People, People], Array], tuple[People, Array]] = {}

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, rows: Any) -> "People":
        return _Selection(self.everyone, self.rows[rows])

    def derived(self, compute: Callable[["People"], Array]) -> Array:
        """`compute(self)`, worked out once per person however often each is selected."""
        if compute not in self._derived:
            self._derived[compute] = (
                compute(self)
                if self.everyone is self
                else self.everyone.derived(compute).take(self.rows, axis=0)
            )
        return self._derived[compute]


class _Selection(People):
    def __init__(self, everyone: People, rows: Array) -> None:
        self.everyone = everyone
        self.rows = rows
        self._derived, self._mutual = {}, {}

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # pickle and NumPy probe for such names
            raise AttributeError(name)
        column = getattr(self.everyone, name)[self.rows]
        setattr(self, name, column)
        return column


def per_person(compute: Callable[[People], Array]) -> Callable[[People], Array]:
    """Make a function of people into a column that is cheap to use for pairs."""

    @wraps(compute)
    def column(people: People) -> Array:
        return people.derived(compute)

    return column


def mutual(compute: Callable[[People, People], Array]) -> Callable[[People, People], Array]:
    """Mark a function of pairs that is the same both ways round, and so need run only once."""

    @wraps(compute)
    def column(a: People, b: People) -> Array:
        if compute in b._mutual and b._mutual[compute][0] is a:
            return b._mutual[compute][1]
        a._mutual[compute] = b, compute(a, b)
        return a._mutual[compute][1]

    return column


def _yyyymmdd(days: Array) -> Array:
    """Dates as numbers whose difference, in ten thousands, is whole years."""
    day = days.astype(np.int64).astype("datetime64[D]")
    month = day.astype("datetime64[M]")
    year, month_of_year = np.divmod(month.astype(np.int64), 12)
    return year * 10000 + month_of_year * 100 + (day - month).astype(np.int64)

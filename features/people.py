"""Many people as columns: the one form in which the deck builder and the features see them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import wraps
from typing import Annotated, Any, get_args

import numpy as np

from features.age import age_on
from features.ragged import Array, Ragged
from features.vocabulary import DAY


@dataclass(frozen=True)
class Column:
    """Declares a column of `People`. One that has a `lake_type` is a part of the profile.

    The lake's snapshots and the live query both select exactly those, which is how batch and
    live come to score a pair alike. The next ingest adds a new one to the lake, and fills it.
    """

    lake_type: str = ""
    sql: str = ""  # over the row `p` of `profiles`; by default, its column of the same name
    dtype: str | None = None  # in memory; for a list, which is stored as bytes, that of an item
    default: float | None = None  # for when it is left out; a list is then empty


_SMALL = Column("smallint", dtype="u1")


class People:
    """`people[rows]` selects lazily: a column is gathered when it is first read.

    `rows` may repeat, as in the two sides of a list of pairs, and may have any shape, so that
    `f(people[a[:, None]], people[b])` is a matrix.
    """

    id: Annotated[Array, Column("bigint")]
    version: Annotated[Array, Column("int")]
    cell: Annotated[Array, Column("bigint")]
    # The snapped position on the unit sphere.
    x: Annotated[Array, Column("double")]
    y: Annotated[Array, Column("double")]
    z: Annotated[Array, Column("double")]
    birth_day: Annotated[Array, Column("int", "p.birth_date - DATE '1970-01-01'")]
    gender: Annotated[Array, _SMALL]
    interested_in: Annotated[Array, _SMALL]
    age_min: Annotated[Array, _SMALL]
    age_max: Annotated[Array, _SMALL]
    max_distance_km: Annotated[Array, _SMALL]
    # Hashes of the names.
    interests: Annotated[Ragged, Column("binary", "p.interest_codes", "<u8")]
    required_interests: Annotated[Ragged, Column("binary", "p.required_codes", "<u8")]
    # The app's own attributes, and both ends of each range that a filter wants: features.traits.
    traits: Annotated[Ragged, Column("binary", "p.trait_codes", ">i8")]
    wanted: Annotated[Ragged, Column("binary", "p.wanted_codes", ">i8")]
    vector: Annotated[Ragged, Column("binary", dtype="<f4")]  # an embedding from the operator
    bio_length: Annotated[Array, Column("int", "char_length(p.bio)")]
    photo_count: Annotated[Array, Column("int", "cardinality(p.photo_ids)")]
    created_at: Annotated[Array, Column("double", "date_part('epoch', p.created_at)")]
    last_active_at: Annotated[Array, Column("double", "date_part('epoch', p.last_active_at)")]

    now: Array  # Unix seconds at which the person is described; it differs by row in training
    age: Array  # whole years on the UTC date of `now`

    behaviour: Annotated[Ragged, Column(dtype="<f4")]  # laid out by features.behaviour
    impression: Annotated[Ragged, Column(dtype="<f4")]  # see features.impressions
    demand: Annotated[Array, Column(dtype="f4", default=np.nan)]  # see models.decks.allocation
    boost: Annotated[Array, Column(dtype="f4", default=1)]

    seen: Annotated[Ragged, Column(dtype="<u8")]  # a filter of whom they swiped (features.bloom)
    blocked: Annotated[Ragged, Column(dtype="<i8")]  # ids, in either direction
    admirers: Annotated[Ragged, Column(dtype="<i8")]  # ids of those whose like awaits an answer

    def __init__(self, columns: Mapping[str, Any], now: float | Array) -> None:
        """`columns` holds arrays or sequences; a list column is a `Ragged` or bytes per person."""
        count = len(columns["id"])
        defaults = {name: np.full(count, value) for name, value in _DEFAULTS.items()}
        for name, values in {**defaults, **columns}.items():
            if name not in LISTS:
                setattr(self, name, np.asarray(values, _DTYPES.get(name)))
        for name, dtype in LISTS.items():
            lists = columns[name] if name in columns else Ragged.empty(count, dtype)
            is_ready = isinstance(lists, Ragged)
            setattr(self, name, lists if is_ready else Ragged.from_bytes(lists, dtype))
        self.now = np.broadcast_to(np.asarray(now, float), count)
        years = age_on((np.asarray(now) // DAY).astype(int), self.birth_day.astype(int))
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
        if (column := self._derived.get(compute)) is None:
            self._derived[compute] = column = (
                compute(self)
                if self.everyone is self
                else self.everyone.derived(compute).take(self.rows, axis=0)
            )
        return column


_DECLARED = {name: get_args(hint) for name, hint in People.__annotations__.items()}
_COLUMNS = {name: own for name, parts in _DECLARED.items() for own in parts if type(own) is Column}
_DTYPES = {name: own.dtype for name, own in _COLUMNS.items()}
_DEFAULTS = {name: own.default for name, own in _COLUMNS.items() if own.default is not None}

LISTS = {name: np.dtype(own.dtype) for name, own in _COLUMNS.items() if Ragged in _DECLARED[name]}
PROFILE_TYPES = {name: column.lake_type for name, column in _COLUMNS.items() if column.lake_type}
PROFILE_COLUMNS = {name: _COLUMNS[name].sql or f"p.{name}" for name in PROFILE_TYPES}  # as SQL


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

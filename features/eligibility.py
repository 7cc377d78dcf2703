"""Whether two people's preferences allow each other.

Every filter is two-way, and broadcasts. The SQL predicate in `serving.decks` is this module's
only twin, and a property test holds the two equal.
"""

from collections.abc import Callable

import numpy as np

from features import filters
from features.geo import EARTH_RADIUS_KM, SLACK_KM
from features.interests import own_bits, required_bits
from features.people import People, mutual, per_person
from features.ragged import Array


@mutual
def distance_km(a: People, b: People) -> Array:
    """The chord between two snapped positions: at 160 km, it is 4 m short of the arc."""
    x, y, z = (np.square(axis(a) - axis(b)) for axis in _AXES)
    return np.sqrt(x + y + z)


def gender(a: People, b: People) -> Array:
    return (a.interested_in & b.gender != 0) & (b.interested_in & a.gender != 0)


def age(a: People, b: People) -> Array:
    return (a.age_min <= b.age) & (b.age <= a.age_max) & (b.age_min <= a.age) & (a.age <= b.age_max)


def distance(a: People, b: People) -> Array:
    if a.rows.shape[1:] == (1,) and b.rows.ndim == 1:  # every a with every b
        cosine = _on_sphere(a)[:, 0] @ _on_sphere(b).T
    else:
        cosine = a.x * b.x + a.y * b.y + a.z * b.z
    return (cosine >= _least_cosine(a)) & (cosine >= _least_cosine(b))


def interests(a: People, b: People) -> Array:
    return _has_required(a, b) & _has_required(b, a)


def attributes(a: People, b: People) -> Array:
    return filters.passes(a, b) & filters.passes(b, a)


FILTERS: dict[str, Callable[[People, People], Array]] = {
    "gender": gender,
    "age": age,
    "distance": distance,
    "interests": interests,
    "attributes": attributes,
}


def could_suit(group: People, candidates: People) -> Array:
    """Per candidate: false if gender, age or distance rules them out for all of the group."""
    spread = distance_km(group[:1], group).max() + SLACK_KM
    reach = np.minimum(candidates.max_distance_km, group.max_distance_km.max()) + spread
    return (
        (candidates.gender & np.bitwise_or.reduce(group.interested_in) != 0)
        & (candidates.interested_in & np.bitwise_or.reduce(group.gender) != 0)
        & (candidates.age >= group.age_min.min())
        & (candidates.age <= group.age_max.max())
        & (candidates.age_min <= group.age.max())
        & (candidates.age_max >= group.age.min())
        & (distance_km(group[:1], candidates) <= reach)
    )


def _axis(name: str) -> Callable[[People], Array]:
    """In km from the Earth's centre. As a float32, it is right to half a metre."""
    return per_person(lambda people: (getattr(people, name) * EARTH_RADIUS_KM).astype(np.float32))


_on_sphere = per_person(lambda people: np.column_stack([people.x, people.y, people.z]))
_AXES = [_axis(name) for name in "xyz"]


@per_person
def _least_cosine(people: People) -> Array:
    return np.cos(people.max_distance_km / EARTH_RADIUS_KM)


def _has_required(chooser: People, other: People) -> Array:
    """One word per person rules most pairs out; the lists are compared only for the rest."""
    required = required_bits(chooser)
    if not required.any():
        return np.ones(np.broadcast_shapes(chooser.rows.shape, other.rows.shape), bool)
    allowed = required & ~own_bits(other) == 0
    unsure = allowed & (required != 0)
    choosers, others = (rows[unsure] for rows in np.broadcast_arrays(chooser.rows, other.rows))
    wanted = chooser.everyone.required_interests[choosers].padded()[:, :, None]
    offered = other.everyone.interests[others].padded()[:, None, :]
    allowed[unsure] = ((wanted == offered).any(axis=2) | (wanted[:, :, 0] == 0)).all(axis=1)
    return allowed

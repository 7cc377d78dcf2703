"""Whether two people's preferences allow each other.

Every filter is two-way, and broadcasts. The SQL predicate in `serving.decks` is this module's
only twin, and a property test holds the two equal.
"""

from collections.abc import Callable

import numpy as np

from features.geo import EARTH_RADIUS_KM
from features.people import People, per_person
from features.ragged import Array, Ragged


def distance_km(a: People, b: People) -> Array:
    """The chord between two snapped positions: at 160 km, it is 4 m short of the arc."""
    squared = (2 - 2 * _cosine(a, b)).astype(np.float32)
    return np.sqrt(np.maximum(squared, 0)) * np.float32(EARTH_RADIUS_KM)


def gender(a: People, b: People) -> Array:
    return (a.interested_in & b.gender != 0) & (b.interested_in & a.gender != 0)


def age(a: People, b: People) -> Array:
    return (a.age_min <= b.age) & (b.age <= a.age_max) & (b.age_min <= a.age) & (a.age <= b.age_max)


def distance(a: People, b: People) -> Array:
    cosine = _cosine(a, b)
    return (cosine >= _least_cosine(a)) & (cosine >= _least_cosine(b))


def interests(a: People, b: People) -> Array:
    return _has_required(a, b) & _has_required(b, a)


FILTERS: dict[str, Callable[[People, People], Array]] = {
    "gender": gender,
    "age": age,
    "distance": distance,
    "interests": interests,
}


def could_suit(group: People, candidates: People) -> Array:
    """Per candidate: false if gender or age rules them out for everyone in the group."""
    return (
        (candidates.gender & np.bitwise_or.reduce(group.interested_in) != 0)
        & (candidates.interested_in & np.bitwise_or.reduce(group.gender) != 0)
        & (candidates.age >= group.age_min.min())
        & (candidates.age <= group.age_max.max())
        & (candidates.age_min <= group.age.max())
        & (candidates.age_max >= group.age.min())
    )


def _cosine(a: People, b: People) -> Array:
    return a.x * b.x + a.y * b.y + a.z * b.z


@per_person
def _least_cosine(people: People) -> Array:
    return np.cos(people.max_distance_km / EARTH_RADIUS_KM)


def _has_required(seeker: People, other: People) -> Array:
    """One word per person rules most pairs out; the lists are compared only for the rest."""
    required = _required_bits(seeker)
    if not required.any():
        return np.ones(np.broadcast_shapes(seeker.rows.shape, other.rows.shape), bool)
    allowed = required & ~_interest_bits(other) == 0
    unsure = allowed & (required != 0)
    seekers, others = (rows[unsure] for rows in np.broadcast_arrays(seeker.rows, other.rows))
    wanted = seeker.everyone.required_interests[seekers].padded()[:, :, None]
    offered = other.everyone.interests[others].padded()[:, None, :]
    allowed[unsure] = ((wanted == offered).any(axis=2) | (wanted[:, :, 0] == 0)).all(axis=1)
    return allowed


def _bits(lists: Ragged) -> Array:
    codes, rows = lists.flatten()
    bits = np.zeros(len(lists), np.uint64)
    np.bitwise_or.at(bits, rows, np.uint64(1) << (codes & np.uint64(63)))
    return bits


_interest_bits = per_person(lambda people: _bits(people.interests))
_required_bits = per_person(lambda people: _bits(people.required_interests))

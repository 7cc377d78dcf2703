"""Interests as bits, so that comparing two people's is an AND.

Each interest sets one of 128 bits, and two different ones share a bit now and then. The search
index has room for 64, so its twin in SQL, `interest_bits`, is `folded`. A test holds them equal.
"""

import numpy as np

from features.people import People, mutual, per_person
from features.ragged import Array, Ragged


def sketch(interests: Ragged) -> Array:
    """Two words per list of hashed names."""
    words = np.zeros(2 * len(interests), np.uint64)
    if len(interests.values):
        codes, rows = interests.flatten()
        word = (codes >> 6 & 1).astype(np.intp)
        np.bitwise_or.at(words, 2 * rows + word, np.uint64(1) << (codes & 63))
    return words.reshape(-1, 2)


def folded(sketches: Array) -> Array:
    """One word. Whoever has all of some interests has all of their bits."""
    return sketches[..., 0] | sketches[..., 1]


@mutual
def in_common(a: People, b: People) -> Array:
    """About how many interests two people share."""
    low, high = (np.bitwise_count(word(a) & word(b)) for word in _WORDS)
    return low + high


_own = per_person(lambda people: sketch(people.interests))
_WORDS = per_person(lambda p: _own(p)[:, 0].copy()), per_person(lambda p: _own(p)[:, 1].copy())

own_bits = per_person(lambda people: folded(_own(people)))
required_bits = per_person(lambda people: folded(sketch(people.required_interests)))

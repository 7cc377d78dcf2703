"""The seen filter: a Bloom filter of the people whom a viewer has swiped.

All of one id's bits lie in a single 64-bit word, so a look-up is one read. That needs 12 bits
a swipe, where a plain Bloom filter needs 10, to hide at most about 1% of the unseen.
"""

from typing import Any

import numpy as np

from features.hashing import mix
from features.people import People, per_person
from features.ragged import Array, Ragged

BITS_PER_SWIPE = 12
BITS_SET = 6
MIN_WORDS = 32
HEADROOM = 1.5


def is_outgrown(words: Any, swipes: Any) -> Any:
    """For numbers, arrays and Spark columns alike."""
    return swipes * BITS_PER_SWIPE > words * 64


def words_for(swipes: Array) -> Array:
    """The size of a new filter for so many swipes, with room for more."""
    words = np.maximum(MIN_WORDS, np.ceil(swipes * HEADROOM * BITS_PER_SWIPE / 64))
    return np.where(swipes > 0, words, 0).astype(np.int64)


def empty(words: Array) -> Ragged:
    return Ragged.from_lengths(np.zeros(words.sum(), np.uint64), words)


def add(filters: Ragged, ids: Ragged) -> None:
    """Put each list of ids into the filter of the same row."""
    values, rows = ids.flatten()
    add_pairs(filters, values, rows, np.arange(len(values)))


def add_pairs(filters: Ragged, ids: Array, rows: Array, which: Array) -> None:
    """Put `ids[which[n]]` into the filter of `rows[n]`, hashing each id only once."""
    words = _word(filters.starts[rows], filters.lengths[rows], _place(ids)[which])
    np.bitwise_or.at(filters.values, words, _pattern(ids)[which])


def contains(filters: Ragged, ids: Array) -> Array:
    """Whether each filter may hold the id beside it. An empty filter holds nobody."""
    return _contains(filters, _place(ids), _pattern(ids))


def has_seen(viewers: People, candidates: People) -> Array:
    """`contains`, hashing each candidate only once."""
    return _contains(viewers.seen, _place_of(candidates), _pattern_of(candidates))


def _contains(filters: Ragged, place: Array, pattern: Array) -> Array:
    lengths = filters.lengths
    if not len(filters.values):
        return np.zeros(np.broadcast_shapes(lengths.shape, place.shape), bool)
    words = filters.values.take(_word(filters.starts, lengths, place), mode="clip")
    words &= pattern
    return (words == pattern) & (lengths > 0)


def _word(starts: Array, lengths: Array, place: Array) -> Array:
    word = place * lengths
    word >>= 28
    word += starts
    return word


def _place(ids: Array) -> Array:
    """How far along any filter the id's word lies, in 2**28ths."""
    return (mix(ids) >> np.uint64(36)).astype(np.int64)


def _pattern(ids: Array) -> Array:
    positions = mix(ids)[..., None] >> np.arange(0, 6 * BITS_SET, 6, dtype=np.uint64)
    return np.bitwise_or.reduce(np.uint64(1) << (positions & np.uint64(63)), axis=-1)


_place_of = per_person(lambda people: _place(people.id))
_pattern_of = per_person(lambda people: _pattern(people.id))

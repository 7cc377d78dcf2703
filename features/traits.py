"""Any app's attributes as integers, to which one fixed rule applies any filter.

A *trait* is one value of one attribute: the attribute's code in the high bits, and the number or
a hash of the option in the low ones. A filter is some ranges of traits, and a person passes it by
having a trait in one of them. Codes come from names alone, so no edit of the app file changes
what a stored trait or a model's feature means. `functions/attributes.sql` does the encoding.
"""

import hashlib

import numpy as np

from features.people import People
from features.ragged import Array

VALUE_BITS = 41
DECIMALS = 3
LARGEST_NUMBER = 1_000_000_000
ZERO = 1 << (VALUE_BITS - 1)  # numbers count in thousandths, up and down from here


def code(attribute: str) -> int:
    return _hash(attribute) >> 19  # 21 bits, which leaves a trait well within a bigint


def option(attribute: str, name: str) -> int:
    """The trait of having chosen this. A flag's options are "true" and "false"."""
    return code(attribute) << VALUE_BITS | _hash(name)


def held(everyone: People, code: int) -> tuple[Array, Array]:
    """The traits of one attribute, and the row of the person who has each."""
    traits, rows, codes = everyone.derived(_all_traits)
    found = np.flatnonzero(codes == code)
    return traits[found], rows[found]


def _all_traits(everyone: People) -> Array:
    traits, rows = everyone.traits.flatten()
    return np.stack([traits, rows, traits >> VALUE_BITS], dtype=np.int64)


def _hash(name: str) -> int:
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:5])

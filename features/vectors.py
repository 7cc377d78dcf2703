"""Embeddings of photos or bios, which the operator makes and brings with `import vectors`."""

import numpy as np

from features.hashing import uniform
from features.people import People, mutual, per_person
from features.ragged import Array

LONGEST = 8192  # numbers in a vector that is imported
KEPT = 128  # of them, at most: every live build reads its candidates' vectors


def encode(vectors: Array) -> list[bytes]:
    """A value of `profiles.vector` for each row.

    Long vectors are shortened by one fixed random projection, which roughly keeps their angles.
    """
    length = vectors.shape[1]
    if length > KEPT:
        signs = np.sign(uniform(np.arange(length * KEPT)).reshape(length, KEPT) - 0.5)
        vectors = vectors @ (signs / KEPT**0.5)
    largest = np.finfo(np.float32).max
    return [row.tobytes() for row in vectors.clip(-largest, largest).astype("<f4")]


@mutual
def cosine(a: People, b: People) -> Array:
    """0 where either has none."""
    mine, theirs = _direction(a), _direction(b)
    shared = min(mine.shape[-1], theirs.shape[-1])
    return np.einsum("...k,...k->...", mine[..., :shared], theirs[..., :shared])


@per_person
def _direction(people: People) -> Array:
    vectors = people.vector.padded().astype(float)
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return (vectors / np.where(lengths > 0, lengths, 1)).astype(np.float32)

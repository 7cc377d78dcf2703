"""Repeatable randomness: the same ids and seed give the same draws on any machine."""

import numpy as np

from features.ragged import Array


def mix(ids: Array, seed: int = 0) -> Array:
    """64 well-mixed bits per id (the SplitMix64 finaliser)."""
    bits = ids.astype(np.uint64) + np.uint64((seed + 1) * 0x9E3779B97F4A7C15 % 2**64)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


def uniform(ids: Array, seed: int = 0) -> Array:
    """A number in [0, 1) per id."""
    return (mix(ids, seed) >> np.uint64(11)) * 2.0**-53

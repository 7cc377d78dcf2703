"""A synthetic population as the deck builder sees it: profiles, and no hidden tastes."""

from typing import Any

import numpy as np

from features import geo, hashing
from features.ragged import Ragged
from matchdeck.demo import words
from matchdeck.demo.population import Population, set_bits


def profile_columns(population: Population) -> dict[str, Any]:
    """Columns for `People`. A person's id is their index plus one."""
    count = len(population)
    cell, _, lat, lon = zip(*map(geo.snap, population.lat, population.lon), strict=True)
    interests = set_bits(population.interests)
    as_is = ("gender", "interested_in", "age_min", "age_max", "max_distance_km")
    return {
        "id": np.arange(1, count + 1),
        "version": np.ones(count, np.int32),
        "cell": np.array(cell),
        **geo.on_sphere(lat, lon),
        "birth_day": population.birth_date.astype(np.int64),
        **{name: getattr(population, name) for name in as_is},
        "interests": Ragged.from_lengths(
            hashing.mix(interests), np.bitwise_count(population.interests).astype(np.int64)
        ),
        "bio_length": np.array([len(bio) for bio in words.BIOS])[population.bio],
        "photo_count": np.zeros(count, np.int32),
        "created_at": population.created_at.astype(float),
        "last_active_at": population.last_active_at.astype(float),
    }

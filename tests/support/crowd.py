"""Random people as arrays, and random models over them, for tests that need no store."""

import lightgbm
import numpy as np

from features import catalog, geo
from features.people import People
from features.vocabulary import DAY
from models.scoring.model import Model

NOW = 1_800_000_000.0


def packed(lists, dtype="<i8"):
    return [np.array(values, dtype).tobytes() for values in lists]


def crowd(count, seed=0, spread=0.3, **columns):
    """People within about `spread` degrees of Paris. `columns` replace the random ones."""
    rng = np.random.default_rng(seed)
    lat, lon = rng.normal([[48.85], [2.35]], spread / 2, (2, count))
    age = rng.integers(19, 50, count)
    random = {
        "id": rng.integers(10**18, 9 * 10**18, count),
        "version": np.ones(count, int),
        "cell": np.zeros(count, int),
        **geo.on_sphere(lat, lon),
        "birth_day": (NOW / DAY - (age + 0.5) * 365.25).astype(int),
        "gender": rng.choice([1, 2, 4], count, p=[0.45, 0.45, 0.1]),
        "interested_in": rng.integers(1, 8, count),
        "age_min": np.maximum(18, age - rng.integers(2, 20, count)),
        "age_max": age + rng.integers(2, 20, count),
        "max_distance_km": rng.choice([5, 25, 50, 160], count),
        "interests": packed(rng.integers(1, 200, rng.integers(0, 6)) for _ in range(count)),
        "bio_length": rng.integers(0, 300, count),
        "photo_count": rng.integers(0, 6, count),
        "created_at": NOW - rng.uniform(0, 90 * DAY, count),
        "last_active_at": NOW - rng.uniform(0, DAY, count),
    }
    return People({**random, **columns}, NOW)


def random_model(trees=20, leaves=15, seed=0):
    """A model that uses every feature, trained on labels that depend on them at random."""
    rng = np.random.default_rng(seed)
    people = crowd(500, seed)
    names = tuple(catalog.FEATURES)
    rows = catalog.matrix(names, *(people[side] for side in rng.integers(0, 500, (2, 5000))))
    known = np.nan_to_num(rows)
    signal = (known - known.mean(0)) / (known.std(0) + 1e-9) @ rng.normal(size=len(names))
    data = lightgbm.Dataset(rows, signal + rng.logistic(size=len(rows)) > 1)
    parameters = {"objective": "binary", "num_leaves": leaves, "verbose": -1, "num_threads": 1}
    return Model(lightgbm.train(parameters, data, trees).model_to_string(), names)

"""A city with a dense centre and wide suburbs, whose people want what most people want."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv

from features.geo import EARTH_RADIUS_KM
from tests.support.world import PARIS

HEAVY_SWIPERS, HEAVY_SWIPES = 4, 50_000


def subjects(numbers: np.ndarray | range) -> list[str]:
    return [f"resident-{number}" for number in numbers]


def write_profiles(path: Path, count: int) -> None:
    """Seven in ten live about 10 km from the centre, and the rest about 35 km."""
    random = np.random.default_rng(0)
    age, is_woman = random.integers(18, 61, count), random.random(count) < 0.5
    seeks_women = is_woman == (random.random(count) < 0.07)
    km = random.standard_normal((2, count)) * np.where(random.random(count) < 0.7, 10, 35)
    north, east = np.degrees(km / EARTH_RADIUS_KM)
    days_old = (age * 365.25 + random.integers(2, 361, count)).astype("timedelta64[D]")
    people = {
        "subject": subjects(range(count)),
        "name": ["Resident"] * count,
        "birth_date": np.datetime64("today") - days_old,
        "gender": np.where(is_woman, "woman", "man"),
        "interested_in": np.where(seeks_women, "woman", "man"),
        "age_min": np.maximum(18, age - random.integers(4, 9, count)),
        "age_max": age + random.integers(4, 9, count),
        "max_distance_km": random.integers(10, 101, count),
        "lat": PARIS[0] + north,
        "lon": PARIS[1] + east / np.cos(np.radians(PARIS[0])),
    }
    csv.write_csv(pa.table(people), path)


def write_swipes(path: Path, count: int) -> None:
    """The first few residents have each swiped very many others, whom they picked at random."""
    random, each = np.random.default_rng(1), min(HEAVY_SWIPES, count // 2)
    others = np.arange(HEAVY_SWIPERS, count)
    targets = np.concatenate([random.choice(others, each, False) for _ in range(HEAVY_SWIPERS)])
    swipes = {
        "swiper": subjects(np.arange(HEAVY_SWIPERS).repeat(each)),
        "target": subjects(targets),
        "decision": np.where(random.random(len(targets)) < 0.3, "like", "pass"),
        "swiped_at": [(datetime.now(UTC) - timedelta(days=9)).isoformat()] * len(targets),
    }
    csv.write_csv(pa.table(swipes), path)

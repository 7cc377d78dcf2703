"""A seeded synthetic population.

Genders, orientations and ages follow OkCupid's San Francisco profiles: 60% men; 86% straight,
9% gay and 5% bisexual; age quartiles of 26, 30 and 37. Non-binary people are added.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from features.geo import EARTH_RADIUS_KM
from features.vocabulary import MIN_AGE, Gender
from matchdeck.demo import places, words

Indexes = NDArray[np.integer]

DEFAULT_PLACE = "FR"
EVERYONE = Gender.woman | Gender.man | Gender.nonbinary
GENDER_SHARES = {Gender.woman: 0.39, Gender.man: 0.59, Gender.nonbinary: 0.02}
AGE_QUANTILES = {0: MIN_AGE, 0.05: 21, 0.25: 26.5, 0.5: 30.5, 0.75: 37.5, 0.95: 53, 1: 70}
RADIUS_SHARES = {10: 0.1, 25: 0.3, 50: 0.35, 80: 0.15, 160: 0.1}
DAY = np.timedelta64(86_400, "s")


@dataclass(frozen=True)
class Population:
    """One entry per person in every array. People are named by their index."""

    now: np.datetime64  # UTC, like the other times
    name: NDArray[np.object_]
    birth_date: NDArray[np.datetime64]
    age: Indexes
    gender: Indexes
    interested_in: Indexes
    age_min: Indexes
    age_max: Indexes
    max_distance_km: Indexes
    lat: NDArray[np.float64]
    lon: NDArray[np.float64]
    bio: Indexes  # into words.BIOS; 0 is none
    interests: NDArray[np.uint32]  # a mask over words.INTERESTS
    created_at: NDArray[np.datetime64]
    last_active_at: NDArray[np.datetime64]

    def __len__(self) -> int:
        return len(self.age)

    def distance_km(self, a: Indexes, b: Indexes) -> NDArray[np.float64]:
        lat_a, lat_b = np.radians(self.lat[a]), np.radians(self.lat[b])
        across = np.sin(np.radians(self.lon[a] - self.lon[b]) / 2) ** 2
        haversine = np.sin((lat_a - lat_b) / 2) ** 2 + np.cos(lat_a) * np.cos(lat_b) * across
        return 2 * EARTH_RADIUS_KM * np.arcsin(np.sqrt(haversine))

    def subjects(self, prefix: str = "demo-") -> pa.Array:
        numbers = pa.array(np.arange(len(self))).cast(pa.string())
        return pc.binary_join_element_wise(prefix, numbers, "")

    def table(self, prefix: str = "demo-") -> pa.Table:
        """The people in the format of `matchdeck import profiles`."""
        genders = [gender.name for gender in Gender]
        as_is = ("name", "birth_date", "age_min", "age_max", "max_distance_km", "lat", "lon")
        return pa.table(
            {
                "subject": self.subjects(prefix),
                **{column: getattr(self, column) for column in as_is},
                "gender": _joined(self.gender, genders),
                "interested_in": _joined(self.interested_in, genders),
                "bio": pa.array(words.BIOS).take(self.bio),
                "interests": _joined(self.interests, words.INTERESTS),
                "created_at": pa.array(self.created_at, pa.timestamp("s", "UTC")),
                "last_active_at": pa.array(self.last_active_at, pa.timestamp("s", "UTC")),
            }
        )


def generate(
    count: int,
    *,
    seed: int = 0,
    place: str = DEFAULT_PLACE,
    largest: int | None = None,
    now: datetime | None = None,
) -> Population:
    """`count` people across a country (by ISO code) or its `largest` cities, or in one city."""
    random = np.random.default_rng(seed)
    moment = np.datetime64(int((now or datetime.now(UTC)).timestamp()), "s")
    gender = _draw(GENDER_SHARES, count, random)
    years = np.interp(random.random(count), list(AGE_QUANTILES), list(AGE_QUANTILES.values()))
    age = years.astype(np.int64)
    # Birthdays keep a few days clear of today, so that `age` holds whatever the leap years do.
    days_old = (age * 365.25 + 3 + (years - age) * 358).astype("timedelta64[D]")
    leeway = 3 + (age - MIN_AGE) / 5
    lat, lon = places.scatter(count, place, random, largest)
    days_a_member = random.uniform(0, 180, count)
    days_away = np.minimum(random.exponential(3, count), np.minimum(days_a_member, 25))
    return Population(
        now=moment,
        name=_names(gender, random),
        birth_date=moment.astype("datetime64[D]") - days_old,
        age=age,
        gender=gender,
        interested_in=_orientations(gender, random),
        age_min=np.maximum(MIN_AGE, age - leeway * random.uniform(0.7, 2, count)).astype(np.int64),
        age_max=(age + 1 + leeway * random.uniform(0.7, 2, count)).astype(np.int64),
        max_distance_km=_draw(RADIUS_SHARES, count, random),
        lat=lat,
        lon=lon,
        bio=random.integers(1, len(words.BIOS), count) * (random.random(count) < 0.8),
        interests=_interests(count, random),
        created_at=moment - days_a_member * DAY,
        last_active_at=moment - days_away * DAY,
    )


def _draw(shares: Mapping[Any, float], count: int, random: np.random.Generator) -> Indexes:
    return random.choice(list(map(int, shares)), count, p=list(shares.values()))


def _names(gender: Indexes, random: np.random.Generator) -> NDArray[np.object_]:
    names = np.empty(len(gender), object)
    for code, choices in words.NAMES.items():
        names[gender == code] = random.choice(np.array(choices, object), np.sum(gender == code))
    return names


def _orientations(gender: Indexes, random: np.random.Generator) -> Indexes:
    chance = random.random(len(gender))
    opposite = gender ^ int(Gender.woman | Gender.man)
    open_to_all = (gender == Gender.nonbinary) | (chance >= 0.95)
    return np.select([open_to_all, chance < 0.86], [int(EVERYONE), opposite], gender)


def _interests(count: int, random: np.random.Generator) -> NDArray[np.uint32]:
    """About five each, and none for the one in ten who skipped the question."""
    masks = np.zeros(count, np.uint32)
    for bit in range(len(words.INTERESTS)):
        masks |= (random.random(count, np.float32) < 2.4 / (bit + 5)).astype(np.uint32) << bit
    return masks * (random.random(count) < 0.9)


def set_bits(masks: Indexes) -> Indexes:
    """The numbers of the bits that are set, mask after mask."""
    octets = masks.astype("<u4").view(np.uint8).reshape(-1, 4)
    return np.nonzero(np.unpackbits(octets, axis=1, bitorder="little"))[1]


def _joined(masks: Indexes, names: Sequence[str | None]) -> pa.Array:
    """The names of each mask's bits, joined by `|`."""
    bits = set_bits(masks)
    offsets = np.concatenate([[0], np.cumsum(np.bitwise_count(masks), dtype=np.int32)])
    return pc.binary_join(pa.ListArray.from_arrays(offsets, pa.array(names).take(bits)), "|")

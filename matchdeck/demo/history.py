"""Past weeks of swiping, as the hidden tastes would have had it."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from matchdeck.demo.population import DAY, Indexes, Population
from matchdeck.demo.tastes import Tastes

SQUARE_DEGREES = 0.4  # people browse within squares of about 40 km
TRIES = 6  # strangers drawn for each swipe wanted, since most are not eligible
SUPER_SHARE = 0.02
ANSWERED_SHARE = 0.7  # the other likes are still waiting


def generate(
    tastes: Tastes,
    *,
    per_person: int = 60,
    most_of_town: float = np.inf,
    days: int = 28,
    seed: int = 0,
    prefix: str = "demo-",
) -> pa.Table:
    """Swipes in the format of `matchdeck import swipes`, oldest first.

    People browse about `per_person` eligible strangers, fewer where there are few, and answer
    most of the likes that they get within a day or two. Nobody comes across more than the share
    `most_of_town` of their neighbours.
    """
    people, random = tastes.people, np.random.default_rng([seed, 2])
    swiper, target = _encounters(people, per_person, most_of_town, random)
    joined = np.maximum(people.created_at[swiper], people.created_at[target])
    start = np.maximum(joined, people.now - days * DAY)
    at = start + np.multiply(people.last_active_at[swiper] - start, random.random(len(swiper)))
    liked = random.random(len(swiper)) < tastes.like_probability(swiper, target)

    asked = np.flatnonzero(liked & (random.random(len(swiper)) < ANSWERED_SHARE))
    liked_back = random.random(len(asked)) < tastes.like_probability(target[asked], swiper[asked])
    swiper, target = np.append(swiper, target[asked]), np.append(target, swiper[asked])
    at = np.append(at, at[asked] + random.exponential(1, len(asked)) * DAY)
    start, liked = np.append(start, start[asked]), np.append(liked, liked_back)

    possible = np.flatnonzero((start <= at) & (at <= people.last_active_at[swiper]))
    in_order = possible[np.argsort(at[possible], kind="stable")]
    _, firsts = np.unique((swiper * len(people) + target)[in_order], return_index=True)
    kept = in_order[np.sort(firsts)]
    decision = liked[kept] * (1 + (random.random(len(kept)) < SUPER_SHARE))
    subjects = people.subjects(prefix)
    return pa.table(
        {
            "swiper": subjects.take(swiper[kept]),
            "target": subjects.take(target[kept]),
            "decision": pa.array(["pass", "like", "super"]).take(decision),
            "swiped_at": pa.array(at[kept], pa.timestamp("s", "UTC")),
        }
    )


def _encounters(
    people: Population, per_person: int, most_of_town: float, random: np.random.Generator
) -> tuple[Indexes, Indexes]:
    """Pairs of neighbours who suit each other. A few people swipe far more than the rest."""
    square = people.lat // SQUARE_DEGREES * 1000 + people.lon // SQUARE_DEGREES
    _, square_of, sizes = np.unique(square, return_inverse=True, return_counts=True)
    residents, starts = np.argsort(square_of, kind="stable"), np.cumsum(sizes) - sizes
    appetite = per_person * random.lognormal(-0.32, 0.8, len(people))  # the factor's mean is 1
    appetite = np.minimum(appetite, most_of_town * sizes[square_of] / TRIES)
    rounds = []
    for _ in range(TRIES):
        swiper = np.repeat(np.arange(len(people)), random.poisson(appetite))
        home = square_of[swiper]
        target = residents[starts[home] + random.integers(sizes[home])]
        suited = _accepts(people, swiper, target) & _accepts(people, target, swiper)
        swiper, target = swiper[suited], target[suited]
        reach = np.minimum(people.max_distance_km[swiper], people.max_distance_km[target])
        near = people.distance_km(swiper, target) <= reach
        rounds.append(np.stack([swiper[near], target[near]]))
    swiper, target = np.concatenate(rounds, axis=1)
    return swiper, target


def _accepts(people: Population, viewer: Indexes, other: Indexes) -> NDArray[np.bool_]:
    age = people.age[other]
    in_range = (people.age_min[viewer] <= age) & (age <= people.age_max[viewer])
    return in_range & (people.interested_in[viewer] & people.gender[other] > 0) & (viewer != other)

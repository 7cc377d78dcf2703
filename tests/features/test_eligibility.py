import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from features import eligibility
from features.geo import EARTH_RADIUS_KM
from tests.support.crowd import crowd

SPREADS = st.sampled_from([0.01, 0.5, 3, 40])


@given(st.integers(0, 1000), st.integers(1, 6), SPREADS)
def test_narrowing_for_a_group_loses_nobody_who_suits_one_of_it(seed, size, spread):
    people = crowd(400, seed, spread)
    group = people[:size]
    verdicts = [allows(group[:, None], people) for allows in eligibility.FILTERS.values()]
    kept = eligibility.could_suit(group, people)
    assert kept[np.all(verdicts, axis=0).any(axis=0)].all()


def test_narrowing_drops_those_out_of_reach():
    people = crowd(400, spread=10)
    kept = eligibility.could_suit(people[:1], people)
    assert (eligibility.distance_km(people[:1], people)[kept] <= 161).all()


@given(st.integers(0, 1000), SPREADS)
def test_a_distance_is_right_to_two_metres(seed, spread):
    people = crowd(100, seed, spread)
    points = np.column_stack([people.x, people.y, people.z]) * EARTH_RADIUS_KM
    exact = np.linalg.norm(points[:50] - points[50:], axis=1)
    assert eligibility.distance_km(people[:50], people[50:]) == pytest.approx(exact, abs=0.002)

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from features import behaviour, catalog, geo, traits, vectors
from features.impressions import Impressions, give
from models.learning import impressions
from tests.support.crowd import crowd, packed

COUNT, NEW = 900, slice(800, None)


def placed(field, truth, **shown):
    """The estimates for everyone, when swipes have told the truth of all but the newcomers."""
    states = np.zeros(COUNT, behaviour.STATE)
    states[field], states[f"{field}_evidence"] = truth, 100
    states[NEW] = 0
    columns = {"gender": np.ones(COUNT), "behaviour": behaviour.encode(states), **shown}
    fitted = Impressions.decode(impressions.fit(crowd(COUNT, **columns)).encode())
    give(people := crowd(COUNT, **columns), fitted)
    return getattr(behaviour, field)(people)


def agreement(found, truth):
    return np.corrcoef(found[NEW].ravel(), truth[NEW].ravel())[0, 1]


def test_a_newcomer_starts_from_their_interests_and_a_veteran_stays():
    random = np.random.default_rng(0)
    chosen = random.integers(30, size=(COUNT, 3))
    truth = random.normal(0, 0.3, (30, behaviour.RANK))[chosen].sum(axis=1)
    found = placed("taste", truth, interests=packed(chosen))
    assert agreement(found, truth) > 0.9
    assert found[:800] == pytest.approx(truth[:800], abs=0.15)


def test_a_newcomer_starts_from_their_attributes():
    random = np.random.default_rng(0)
    height, is_serious = random.integers(150, 200, COUNT), random.random(COUNT) < 0.3
    held = [
        traits.code("height") << traits.VALUE_BITS | traits.ZERO + 1000 * height,
        np.where(is_serious, traits.option("goal", "serious"), traits.option("goal", "casual")),
    ]
    truth = (height - 175) / 20 + is_serious
    assert agreement(placed("appeal", truth, traits=packed(np.transpose(held), ">i8")), truth) > 0.9


@pytest.mark.parametrize("length", [8, 768])
def test_a_newcomer_starts_from_an_imported_vector(length):
    random = np.random.default_rng(0)
    truth = random.normal(0, 0.3, (COUNT, behaviour.RANK)) * (np.arange(behaviour.RANK) < 4)
    brought = 5 + truth @ random.normal(size=(behaviour.RANK, length))
    brought += random.normal(0, 0.2, brought.shape)
    assert agreement(placed("style", truth, vector=vectors.encode(brought)), truth) > 0.85


def test_cities_whose_vectors_point_different_ways_each_get_their_own_map():
    random = np.random.default_rng(0)
    chosen, city = random.integers(10, size=COUNT), np.arange(COUNT) % 2
    cells = np.array([geo.snap(48.85, 2.35).cell, geo.snap(45.76, 4.83).cell])[city]
    truth = random.normal(0, 0.5, (2, 10, behaviour.RANK))[city, chosen]
    found = placed("style", truth, interests=packed(chosen[:, None]), cell=cells)
    assert agreement(found, truth) > 0.9


def test_a_profile_that_tells_nothing_gives_no_impression():
    assert placed("appeal", np.random.default_rng(0).normal(size=COUNT))[NEW].std() < 0.1


@given(st.lists(st.lists(st.floats(width=32, allow_nan=False, allow_infinity=False)), min_size=2))
def test_likeness_is_a_cosine_whatever_the_vectors(lists):
    people = crowd(len(lists), vector=packed(lists, "<f4"))
    likeness = catalog.matrix(("vector_likeness",), people, people[::-1])
    assert (np.abs(likeness) < 1.001).all()

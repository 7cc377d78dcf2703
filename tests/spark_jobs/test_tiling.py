"""The geometry of pools, without Spark."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from features import geo
from features.geo import EARTH_RADIUS_KM
from spark_jobs.pools.tiling import WAVE, Census, Tiling, draw
from tests.support.globe import AWKWARD_PLACES, travel


def census_of(places, people, radii, dormant=0):
    positions = sorted({geo.snap(*place) for place in places})
    cell, _, lat, lon = (np.array(column) for column in zip(*positions, strict=True))
    point = np.column_stack(list(geo.on_sphere(lat, lon).values()))
    people, radii = np.resize(people, len(cell)), np.resize(radii, len(cell))
    reaching = (radii >= np.arange(162)[:, None]).mean(axis=1)
    counts = people, np.full(len(cell), dormant), people
    return Census(cell, point * EARTH_RADIUS_KM, *counts, radii, reaching, 1), positions


@given(st.sampled_from(AWKWARD_PLACES), st.integers(0, 1000), st.integers(300, 20_000))
def test_a_tile_reaches_every_cell_that_one_of_its_viewers_can(place, seed, tile_pairs):
    random = np.random.default_rng(seed)
    places = [travel(place, *random.uniform(0, [250, 7])) for _ in range(60)]
    census, positions = census_of(places, [1], random.integers(2, 161, 60))
    tiling = Tiling.cut(census, tile_pairs, budget=2000, cap=10_000, seed=seed)
    tiles = tiling.tile_of(random.integers(1, 2**63, len(positions)), census.cell)
    reached = {tile: tiling.reach(tile) for tile in set(tiles)}
    for row, (viewer, tile) in enumerate(zip(positions, tiles, strict=True)):
        rows, km, strides, _ = reached[tile]
        assert (strides == 1).all()
        for other, candidate in enumerate(positions):
            apart = geo.distance_km(viewer[2:], candidate[2:])
            if apart <= min(census.radius[[row, other]]):
                assert km[list(rows).index(other)] <= apart


def test_a_city_is_split_the_countryside_merged_and_an_oversized_pool_capped():
    paris = AWKWARD_PLACES[0]
    city, _ = census_of([travel(paris, km % 9, km) for km in range(40)], [5000], [50])
    country, _ = census_of([travel(paris, km, km) for km in range(500)], [2], [50])
    split, merged = (Tiling.cut(each, 4_000_000, 2000, 20_000, seed=1) for each in (city, country))

    assert merged.count == 1
    cells = np.repeat(city.cell, city.people)
    sizes = np.bincount(split.tile_of(np.arange(len(cells)), cells))
    assert len(sizes) > 50
    assert len(sizes) % WAVE == 0
    assert sizes.max() < 1.15 * sizes.mean()
    rows, km, strides, _ = split.reach(7)
    assert 19_000 < (city.people[rows] / strides).sum() + sizes[7] < 21_000
    assert strides[km.argmin()] < strides[km.argmax()] < np.inf


def test_the_dormant_get_only_the_room_that_the_active_leave():
    places = [travel(AWKWARD_PLACES[0], km % 9, km) for km in range(40)]
    for active in (10, 5000):
        city, _ = census_of(places, [active], [50], dormant=100_000)
        rows, _, strides, dormant_strides = Tiling.cut(city, 10**9, 250, 20_000, seed=1).reach(0)
        drawn = (city.people[rows] / strides).sum()
        assert drawn == city.people.sum() or drawn > 9_900
        left = max(20_000 - city.people.sum(), 0)
        assert (100_000 / dormant_strides).sum() == pytest.approx(left, rel=0.01)


@given(st.lists(st.integers(1, 8), min_size=1, max_size=40), st.floats(1, 30))
def test_a_draw_takes_each_person_in_proportion_to_their_weight(weights, stride):
    weights, tries = np.array([5, *weights, 5]), 400
    starts, ends = np.full(tries, 1), np.full(tries, len(weights) - 1)
    samples = draw(starts, ends, weights, np.full(tries, stride), np.arange(tries) / tries)
    share = np.bincount(samples.values, minlength=len(weights)) / tries
    assert share[0] == share[-1] == 0
    np.testing.assert_allclose(share[1:-1], np.minimum(1, weights / stride)[1:-1], atol=0.01)

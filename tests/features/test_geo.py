import math

import h3.api.basic_int as h3
import pytest
from hypothesis import given
from hypothesis import strategies as st

from features import geo
from tests.support.globe import AWKWARD_PLACES, travel

anywhere = st.tuples(st.floats(-90, 90), st.floats(-180, 180))


@given(st.sampled_from(AWKWARD_PLACES) | anywhere, st.integers(2, 160))
def test_a_cover_misses_nobody_on_the_rim(place, radius):
    origin = geo.snap(*place)
    areas = set(geo.cover(origin.cell, radius))
    for step in range(90):
        other = geo.snap(*travel(origin[2:], radius - step % 3 / 2, step * math.tau / 90))
        if geo.distance_km(origin[2:], other[2:]) <= radius:
            assert other.area in areas


@given(anywhere)
def test_snapping_twice_changes_nothing(place):
    position = geo.snap(*place)
    assert geo.snap(position.lat, position.lon) == position
    assert geo.distance_km(place, position[2:]) < 1.6
    assert geo.distance_km(position[2:], h3.cell_to_latlng(position.area)) < geo.AREA_RADIUS_KM


@pytest.mark.parametrize("place", [(95, 0), (0, 400), (math.nan, 0)])
def test_a_point_off_the_globe_is_refused(place):
    with pytest.raises(ValueError, match="latitude"):
        geo.snap(*place)

"""The places where geometry goes wrong, and a way to walk from them."""

from math import asin, atan2, cos, degrees, radians, sin

from features.geo import EARTH_RADIUS_KM

# Paris, the antimeridian, both poles, and the pentagon off Norway.
AWKWARD_PLACES = [(48.85, 2.35), (-16.8, 180), (90, 0), (-90, 0), (64.7, 10.536)]


def travel(place, km, bearing):
    """The (lat, lon) at this distance along a great circle. The bearing is in radians."""
    lat, lon, arc = radians(place[0]), radians(place[1]), km / EARTH_RADIUS_KM
    outward = cos(lat) * cos(arc) - sin(lat) * sin(arc) * cos(bearing)
    up = sin(lat) * cos(arc) + cos(lat) * sin(arc) * cos(bearing)
    lon += atan2(sin(arc) * sin(bearing), outward)
    return degrees(asin(max(-1, min(1, up)))), (degrees(lon) + 180) % 360 - 180

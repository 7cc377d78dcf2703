"""Snapping positions to H3 cells, and finding the cells within reach of one."""

import math
from functools import lru_cache
from typing import NamedTuple

import h3.api.basic_int as h3
import numpy as np
import numpy.typing as npt

from features.ragged import Array

EARTH_RADIUS_KM = 6371.0088
SLACK_KM = 0.01  # so that rounding never drops someone on the very edge of a radius

CELL_RESOLUTION = 7  # about 5 km²: the finest position that is ever stored
AREA_RESOLUTION = 5  # about 250 km²: the unit of pools and of the live index
REGION_RESOLUTION = 3

# The farthest that a cell's centre lies from the centre of its area. Children spill over
# their parent's edge, so this is a little above the longest edge of an area (10.84 km).
AREA_RADIUS_KM = 11.5


class Position(NamedTuple):
    """A cell, the area that it belongs to, and the cell's centre."""

    cell: int
    area: int
    lat: float
    lon: float


def snap(lat: float, lon: float) -> Position:
    """Forget where in its cell a point lies."""
    if not (-90 <= lat <= 90 and -180 <= lon <= 180):  # H3 would accept latitude 95
        raise ValueError("latitude must be within ±90 and longitude within ±180")
    cell = h3.latlng_to_cell(lat, lon, CELL_RESOLUTION)
    return Position(cell, h3.cell_to_parent(cell, AREA_RESOLUTION), *h3.cell_to_latlng(cell))


def region(cells: Array) -> Array:
    """A number that cells share over about 12,000 km²: the digits of their H3 parent."""
    return cells >> 3 * (15 - REGION_RESOLUTION)


def on_sphere(lat: npt.ArrayLike, lon: npt.ArrayLike) -> dict[str, Array]:
    """Points of the unit sphere, as the columns `x`, `y` and `z` of a profile hold them."""
    north, east = np.radians(lat), np.radians(lon)
    ring = np.cos(north)
    return {"x": ring * np.cos(east), "y": ring * np.sin(east), "z": np.sin(north)}


def distance_km(a: tuple[float, float], b: tuple[float, float]) -> float:
    """The great-circle distance between two (lat, lon) points."""
    return h3.great_circle_distance(a, b, unit="rads") * EARTH_RADIUS_KM


def km_apart(cell: int, other: int) -> float:
    return distance_km(h3.cell_to_latlng(cell), h3.cell_to_latlng(other))


@lru_cache(maxsize=1024)
def cover(cell: int, radius_km: int) -> tuple[int, ...]:
    """Every area that can hold someone within `radius_km` of `cell`, nearest first.

    It grows outward from neighbour to neighbour, so pentagons, poles and the antimeridian
    need no care, and the uneven size of hexagons causes no misses.
    """
    centre, home = _point(cell), h3.cell_to_parent(cell, AREA_RESOLUTION)
    reach = 2 * math.sin(min((radius_km + AREA_RADIUS_KM) / EARTH_RADIUS_KM, math.pi) / 2)
    chords: dict[int, float] = {}
    frontier = [home]
    while frontier:
        for area in _neighbours(frontier.pop()):
            if area not in chords:
                chords[area] = chord = math.dist(centre, _point(area))
                if chord <= reach:
                    frontier.append(area)
    within = [area for area, chord in chords.items() if chord <= reach]
    return tuple(sorted(within, key=chords.__getitem__))


@lru_cache(maxsize=32768)
def _neighbours(area: int) -> tuple[int, ...]:
    return tuple(h3.grid_disk(area, 1))


@lru_cache(maxsize=32768)
def _point(cell: int) -> tuple[float, float, float]:
    """Its centre on the unit sphere."""
    north, east = map(math.radians, h3.cell_to_latlng(cell))
    return math.cos(north) * math.cos(east), math.cos(north) * math.sin(east), math.sin(north)

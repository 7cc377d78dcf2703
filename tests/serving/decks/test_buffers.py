"""The work of each deck statement follows what it returns, whatever the data's shape and size."""

import numpy as np
import pytest

from features import geo
from infra.store import arrays
from serving.decks import dormancy, packing, search
from serving.decks.sql import LOOSENED, SQL, for_viewer
from tests.support.buffers import buffers
from tests.support.world import PARIS

# Per shape: the spread of homes in degrees, the share of dormant people, and the share of all
# whom the viewer has blocked, been blocked by, or matched.
SHAPES = {
    "a city": (0.15, 0, 0),
    "one cell": (0, 0, 0),
    "a country": (1.2, 0, 0),
    "mostly dormant": (0.15, 0.9, 0),
    "a long history": (0.15, 0, 0.5),
}
SAMPLE = 50

PEOPLE = """
    INSERT INTO profiles (subject, name, birth_date, gender, interested_in, age_min, age_max,
        max_distance_km, cell, area, lat, lon, last_active_at)
    SELECT n, '', current_date - 6600 - (random() * 9000)::int, 1 + n %% 2, 2 - n %% 2, 18, 45,
        10 + random() * 90, cell, area, lat, lon,
        now() - interval '1000 days' * (random() < %s)::int
    FROM unnest(%s::bigint[], %s::bigint[], %s::float8[], %s::float8[]) h (cell, area, lat, lon),
        LATERAL (SELECT (random() * 1e15)::bigint + 0 * cell AS n FROM generate_series(1, %s)) each
"""
HISTORY = """
    WITH known AS (
        SELECT id, id %% 3 AS how FROM profiles WHERE random() < %(share)s AND id <> %(me)s),
    blocked AS (
        INSERT INTO blocks (blocker, blocked) SELECT %(me)s, id FROM known WHERE how = 0
        UNION ALL SELECT id, %(me)s FROM known WHERE how = 1)
    INSERT INTO pairs (low, high, state)
    SELECT least(id, %(me)s), greatest(id, %(me)s), 'closed' FROM known WHERE how = 2
"""
EXTRAS = """
    INSERT INTO person_features SELECT id, NULL, 1 FROM profiles;
    INSERT INTO boosts (person, factor, expires_at)
    SELECT id, 2, now() - interval '1 day' FROM profiles WHERE id % 5 = 0;
    UPDATE candidates SET listed_at = now() - random() * interval '1000 days'
"""


def populate(world, count, spread, dormant, known):
    places = np.random.default_rng(0).normal(PARIS, spread, (500, 2))
    homes = map(list, zip(*(geo.snap(*place) for place in places), strict=True))
    world.db.execute("SELECT setseed(0)")
    world.db.execute(PEOPLE, [dormant, *homes, count // len(places)])
    viewer = world.person("man", ["woman"], age_min=24, age_max=36, max_distance_km=100)
    world.db.execute(HISTORY, {"me": viewer.id, "share": known})
    world.db.execute(EXTRAS)
    world.db.execute("VACUUM ANALYZE")
    return viewer


@pytest.mark.parametrize("count", [3000, pytest.param(100_000, marks=pytest.mark.long)])
@pytest.mark.parametrize("shape", SHAPES)
def test_each_statement_touches_few_buffers(world, db, shape, count):
    viewer = populate(world, count, *SHAPES[shape])
    areas = geo.cover(geo.snap(*PARIS).cell, 100)
    lows, highs = map(arrays.literal, zip(*search.id_ranges(12345 * 10**14), strict=True))
    given = for_viewer(viewer.id) | {
        "areas": arrays.literal(areas), "lows": lows, "highs": highs, "limit": SAMPLE,
        "radius": 100, "anyone": True, "whoever": "{}", "after": 0,
        "since": (minute_ago := world.value("SELECT date_part('epoch', now())") - 60),
        "listed_since": minute_ago,
    }  # fmt: skip
    found = packing.numbers(db.execute(SQL["search"], given).fetchone()[0])
    assert len(found) == SAMPLE
    given["ids"] = arrays.literal(found.tolist())

    # A look-up is at most 4 buffers. A search probes each area, and again for each range of ids.
    most = {
        SQL["search"]: 4 * len(areas) * 4,
        LOOSENED["search"]: 4 * len(areas) * 4,
        SQL["arrivals"]: 4 * len(areas) * 2,
        SQL["gate"]: 4 * SAMPLE * 3,
        SQL["allowed"]: 4 * SAMPLE * 3,
        LOOSENED["any_allowed"]: 4 * SAMPLE * 3,
        LOOSENED["any_suitable"]: 4 * SAMPLE * 3,
        SQL["people"]: 4 * SAMPLE * 5,
        SQL["touch"]: 4 * 2,
        dormancy.SQL["mark"]: 4 * SAMPLE * 2,
    }
    touched = {query: buffers(db, query, given) for query in most}
    assert {query: n for query, n in touched.items() if n > most[query]} == {}

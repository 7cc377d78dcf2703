"""The SQL predicate, in the gate and in the live query, is the twin of features.eligibility."""

import random
from datetime import UTC, date, datetime, time, timedelta
from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from psycopg.rows import dict_row

from features import eligibility, geo
from features.people import People
from infra.store import arrays
from serving.decks import packing, search
from serving.decks.sql import SQL
from tests.support.app_files import put_in_force
from tests.support.decks import crowd
from tests.support.globe import AWKWARD_PLACES, travel
from tests.support.random_apps import as_toml, random_app, random_columns, suited

DAYS = [date(2027, 2, 28), date(2027, 3, 1), date(2028, 2, 28), date(2028, 2, 29), date(2028, 1, 1)]


def populate(world, place, reach, today, app, rng):
    """People who sit on the edges of each other's preferences."""
    other_rng = random.Random(int(rng.integers(2**32)))
    for _ in range(25):
        around = date(today.year - int(rng.integers(24, 29)), today.month, min(today.day, 28))
        world.person(
            str(rng.choice(["woman", "man", "nonbinary"])),
            at=travel(place, rng.uniform(0, reach), rng.uniform(0, 7)),
            birth_date=around + timedelta(int(rng.integers(-1, 3))),
            interested_in=int(rng.choice([7, 7, rng.integers(1, 8)])),
            age_min=int(rng.integers(22, 26)),
            age_max=int(rng.integers(26, 30)),
            max_distance_km=int(rng.choice([reach, 160, rng.integers(2, 161)])),
            interests=rng.choice(list("abc"), rng.integers(1, 4), replace=False).tolist(),
            required_interests=rng.choice(list("abc"), rng.choice([0, 0, 0, 1, 2])).tolist(),
            **random_columns(app, other_rng),
        )


def searched(db, parameters):
    return packing.numbers(db.execute(SQL["search"], parameters).fetchone()[0]).tolist()


@given(
    place=st.sampled_from([*AWKWARD_PLACES, (0, 0)]),
    reach=st.sampled_from([2, 5, 40, 160]),
    today=st.sampled_from(DAYS),
    seed=st.integers(0, 2**32),
)
def test_gate_and_search_allow_exactly_whom_the_arrays_allow(world, place, reach, today, seed):
    db, rng = world.db, np.random.default_rng(seed)
    db.execute("DELETE FROM profiles")
    app = random_app(random.Random(seed))
    put_in_force(world.settings, as_toml(app))
    populate(world, place, reach, today, app, rng)
    by_brute_force = suited(db, app)
    ids = [person for (person,) in db.execute("SELECT id FROM profiles")]
    everyone, now = arrays.literal(ids), datetime.combine(today, time(12), UTC).timestamp()

    def described(viewer, whoever):
        asked = {"viewer": viewer, "today": today, "ids": everyone, "whoever": whoever}
        return packing.columns(db.execute(SQL["people"], asked).fetchone())

    people = People(described(ids[0], everyone), now)
    lows, highs = map(arrays.literal, zip(*search.id_ranges(int(rng.integers(2**62))), strict=True))
    for person in ids[:8]:
        viewer, others = people[people.id == person], people[people.id != person]
        rules = {
            name: rule(viewer[:, None], others)[0] for name, rule in eligibility.FILTERS.items()
        }
        expected = sorted(others.id[np.logical_and.reduce(list(rules.values()))].tolist())
        assert rules["attributes"].tolist() == [(person, o) in by_brute_force for o in others.id]
        given = {"viewer": person, "today": today, "limit": 99}

        gated = db.execute(SQL["gate"], given | {"ids": everyone})
        column = [field.name for field in gated.description].index("user_id")
        assert sorted(card[column] for card in gated if card[column]) == expected
        assert sorted(described(person, "{}")["id"]) == expected

        areas = arrays.literal(geo.cover(int(viewer.cell[0]), int(viewer.max_distance_km[0])))
        found = searched(db, given | {"areas": areas, "lows": lows, "highs": highs})
        indexed = others.id[rules["gender"] & rules["age"] & rules["distance"]].tolist()
        assert set(expected) <= set(found) - {person} <= set(indexed)

        asked = given | {"ids": arrays.literal([int(others.id[0])])}
        verdicts = db.cursor(row_factory=dict_row).execute(SQL["verdicts"], asked).fetchone()
        assert all(verdicts[name] == passes[0] for name, passes in rules.items())


@given(st.integers(0, 2**63 - 1))
def test_the_ranges_hold_every_id_once(start):
    ranges = sorted(search.id_ranges(start))
    assert (ranges[0][0], ranges[-1][1]) == (0, 2**63 - 1)
    assert all(high + 1 == low for (_, high), (low, _) in pairwise(ranges))


def test_over_the_days_a_small_sample_reaches_everyone(world):
    viewer = world.person(max_distance_km=160)
    others = [*crowd(world, 40), world.person(at=(49.6, 2.35), max_distance_km=160)]
    areas = arrays.literal(geo.cover(geo.snap(48.8566, 2.3522).cell, 160))
    unseen = {person.id for person in others}
    for start in np.random.default_rng(0).integers(search.ID_SPACE, size=2000).tolist():
        lows, highs = map(arrays.literal, zip(*search.id_ranges(start), strict=True))
        walk = {"areas": areas, "lows": lows, "highs": highs, "limit": 8}
        found = searched(world.db, walk | {"viewer": viewer.id, "today": DAYS[0]})
        assert len(found) == 8
        if not (unseen := unseen - set(found)):
            break
    assert not unseen

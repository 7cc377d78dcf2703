import numpy as np
import pytest
from psycopg.types.json import Jsonb

from features import traits
from infra.app.store import adopt, disagreement, in_force
from infra.errors import MatchdeckError
from tests.support.app_files import EXAMPLE, put_in_force, with_app_file

HELD = {"height_cm": 170, "goal": "serious", "verified": True, "perfect_sunday": "A long walk"}


@pytest.fixture
def ada(settings, world):
    put_in_force(settings)
    filters = Jsonb({"goal": ["serious"], "height_cm": {"min": 160}})
    return world.person(attributes=Jsonb(HELD), filters=filters, gender_label="trans woman")


def state(world, person):
    query = "SELECT version, trait_codes, wanted_codes FROM profiles WHERE id = %s"
    version, *codes = world.db.execute(query, [person.id]).fetchone()
    return version, *(set(np.frombuffer(each, ">i8").tolist()) for each in codes)


def test_postgres_encodes_as_python_expects(world, ada):
    height = traits.code("height_cm") << traits.VALUE_BITS | traits.ZERO + 170_000
    chosen = {traits.option("goal", "serious"), traits.option("verified", "true")}
    assert state(world, ada)[1] == {height, *chosen}


def test_adding_and_reordering_touch_nobody(settings, world, ada):
    before = state(world, ada)
    edited = EXAMPLE.replace('"casual", "serious"', '"new", "serious"').replace("250", "260")
    put_in_force(settings, f'[attributes.dog]\ntype = "flag"\nfilter = true\n{edited}')
    world.db.execute("UPDATE profiles SET attributes = attributes, filters = filters")
    assert state(world, ada) == before


def test_a_retired_attribute_stops_filtering_and_can_come_back(settings, world, ada):
    version, held, wanted = state(world, ada)
    put_in_force(settings, EXAMPLE.replace("attributes.goal", "attributes.aim"))
    assert state(world, ada) == (version + 1, held, wanted - {traits.option("goal", "serious")})
    put_in_force(settings)
    assert state(world, ada) == (version + 2, held, wanted)


@pytest.mark.parametrize(
    ("old", "new", "key"),
    [
        ('type = "choice"', 'type = "choices"', "attributes.goal.type"),
        ('"choice"', '"choice"\nset_by = "admin"', "attributes.goal.set_by"),
        ("min = 100", "min = 171", "attributes.height_cm.min"),
        ("max = 250", "max = 169", "attributes.height_cm.max"),
        ("max = 300", "max = 5", "attributes.perfect_sunday.max"),
        ('"matches"', '"everyone"', "attributes.perfect_sunday.shown_to"),
        ('= "woman"', '= "nonbinary"', "genders.trans woman"),
    ],
)
def test_a_change_that_would_harm_stored_values_is_refused(settings, db, ada, old, new, key):
    for between in (EXAMPLE, ""):  # retiring it first is no way round
        before = put_in_force(settings, between)
        with pytest.raises(MatchdeckError, match=key):
            put_in_force(settings, EXAMPLE.replace(old, new))
        assert in_force(db) == before
    db.execute("UPDATE profiles SET attributes = '{}', filters = '{}', gender_label = NULL")
    assert put_in_force(settings, EXAMPLE.replace(old, new)) == in_force(db) != before


def test_a_process_with_no_file_follows_and_one_with_another_says_so(settings, db):
    file = put_in_force(settings)
    assert adopt(db, settings) == file
    assert disagreement(db, settings) is disagreement(db, with_app_file(settings)) is None
    assert "MATCHDECK_APP" in disagreement(db, with_app_file(settings, ""))


def test_an_answer_that_awaits_a_moderator_counts_as_stored(settings, world):
    put_in_force(settings)
    world.db.execute(
        "INSERT INTO held_content (person, field, value, reason)"
        " VALUES (%s, 'attributes.perfect_sunday', 'A long walk', 'term')",
        [world.person().id],
    )
    with pytest.raises(MatchdeckError, match=r"perfect_sunday\.shown_to"):
        put_in_force(settings, EXAMPLE.replace('"matches"', '"everyone"'))

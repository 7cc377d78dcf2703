"""The API, the importer and the migration all leave text in the same form."""

import pyarrow as pa
import pytest

from infra.schema.migrate import migrate
from matchdeck.importing.profiles import import_profiles
from tests.support.chat import conversation
from tests.support.profiles import PREFERENCES, PROFILE

SENT = {
    "name": "A\u202eda\nL\x1b",
    "bio": "a\nb\u202e",
    "interests": ["Fußball", "\u3164", "FUSSBALL"],
}
KEPT = ("Ada L", "a\nb", ["fussball"])


def stored(db):
    return db.execute("SELECT name, bio, interests FROM profiles").fetchall()


def test_the_api_cleans_a_profile(api, world, db):
    api.put("/profile", json=PROFILE | SENT, headers=world.admin_headers())
    assert stored(db) == [KEPT]


def test_an_import_cleans_a_profile(db):
    row = PREFERENCES | SENT | PROFILE["location"] | {"subject": "ada", "gender": "woman"}
    row |= {"birth_date": "1995-06-15", "interested_in": "man"}
    import_profiles(db, pa.Table.from_pylist([row | {"interests": "|".join(SENT["interests"])}]))
    assert stored(db) == [KEPT]


@pytest.mark.parametrize("nothing", ["\u3164", "\u200b \u2800"])
def test_a_name_or_a_message_must_show_something(api, world, nothing):
    reply = api.put("/profile", json=PROFILE | {"name": nothing}, headers=world.admin_headers())
    assert reply.status_code == conversation(api, world)[0].post(nothing).status_code == 422


def test_stored_text_migrates_and_decks_follow(api, world, db):
    fan = world.person(**SENT, imported_revision=1)
    viewer = world.person(required_interests=["fuß\u200bball"], interests=["ß" * 50])
    assert api.get("/deck", headers=viewer.headers).json()["cards"] == []

    db.execute("DELETE FROM migrations WHERE name LIKE '%clean_text'")
    migrate(db)
    assert set(map(str, stored(db))) == {str(KEPT), str(("Person-2", "", ["s" * 50]))}
    (card,) = api.get("/deck", headers=viewer.headers).json()["cards"]
    assert card["user_id"] == str(fan.id)
    assert world.value("SELECT imported_revision = revision FROM profiles WHERE id = %s", fan.id)

"""All that follows from declaring an attribute."""

import pytest

from serving.core import app_file
from tests.support.api import problem, serve
from tests.support.app_files import EXAMPLE, put_in_force, with_app_file
from tests.support.chat import Side
from tests.support.decks import read
from tests.support.profiles import PREFERENCES, PROFILE, sign_up
from tests.support.waiting import eventually

FILE = EXAMPLE + '[attributes.income]\ntype = "number"\nshown_to = "nobody"'
PUBLIC = {"height_cm": 170.5, "goal": "serious", "languages": ["fr", "en"]}
FOR_MATCHES = PUBLIC | {"perfect_sunday": "A long walk"}
ALL = FOR_MATCHES | {"income": 123456}
FILTERS = {"goal": ["serious"], "height_cm": {"min": 150}}


@pytest.fixture
def api(settings, monkeypatch):
    monkeypatch.setattr(app_file, "CHECK_SECONDS", 0.05)
    with serve(with_app_file(settings, FILE)) as client:
        yield client


@pytest.fixture
def ada(api, settings):
    return sign_up(api, settings, "ada", gender="trans woman", attributes=ALL)


def own(api, person):
    return api.get("/profile", headers=person.headers).json()


def edit(api, person, **fields):
    return api.put("/profile", json=own(api, person) | fields, headers=person.headers)


def described(api):
    return api.get(api.base_url.join("/openapi.json")).json()["components"]["schemas"]


def test_each_sees_only_what_is_shown_to_them(api, world, ada):
    bob = world.person("man", seeks=["woman"])
    (card,) = read(api, bob)["cards"]
    assert (card["gender"], card["attributes"]) == ("trans woman", PUBLIC)
    match = Side(api, bob, world.match(bob, ada))
    assert match.entry()["user"]["attributes"] == FOR_MATCHES
    assert api.get(f"/users/{ada.id}", headers=bob.headers).json() == match.entry()["user"]
    assert own(api, ada)["attributes"] == ALL


def test_what_is_unknown_or_invalid_is_refused_by_name(api, ada):
    before = own(api, ada)
    for place, fields in {
        "body.height_cm": {"height_cm": 170},
        "body.gender": {"gender": "other"},
        "body.location.alt": {"location": PROFILE["location"] | {"alt": 1}},
        "body.attributes.weight": {"attributes": {"weight": 1}},
        "body.attributes.goal": {"attributes": {"goal": "x"}},
        "body.attributes.perfect_sunday": {"attributes": {"perfect_sunday": 1}},
        "body.attributes.verified": {"attributes": {"verified": True}},
        "body.preferences.goal": {"preferences": PREFERENCES | {"goal": []}},
        "body.preferences.filters.income": {
            "preferences": PREFERENCES | {"filters": {"income": {"min": 1}}}
        },
    }.items():
        reply = edit(api, ada, bio="new", **fields)
        assert problem(reply) == (422, "invalid_request")
        assert reply.json()["detail"].startswith(f"{place}: ")
    assert edit(api, ada).json() == before


def test_what_an_admin_sets_outlasts_the_persons_edits(api, world, ada):
    def admin_sets(**values):
        url = f"/admin/users/{ada.id}/attributes"
        return api.put(url, json=values, headers=world.admin_headers())

    assert admin_sets(verified=True).json() == ALL | {"verified": True}
    assert admin_sets(goal="casual").status_code == admin_sets(verified=1.5).status_code == 422
    assert admin_sets(verifed=None).status_code == admin_sets(goal=None).status_code == 422
    assert edit(api, ada).json()["attributes"] == ALL | {"verified": True}
    assert edit(api, ada, attributes={}).json()["attributes"] == {"verified": True}
    assert admin_sets(verified=None).json() == {}
    assert world.value("SELECT count(*) FROM audit_log WHERE action = 'set_attributes'") == 2


def test_a_text_is_screened_quoted_in_a_report_and_removable(api, world, ada):
    bob, admin = world.person(), world.admin_headers()
    match = Side(api, bob, world.match(bob, ada))
    pitch = ALL | {"perfect_sunday": "Western Union"}
    edit(api, ada, attributes=pitch)
    assert edit(api, ada).json()["held"] == ["attributes.perfect_sunday"]
    assert (own(api, ada)["attributes"], match.entry()["user"]["attributes"]) == (
        pitch,
        FOR_MATCHES,
    )

    held = world.value("SELECT id FROM held_content")
    api.post(f"/admin/held-content/{held}/release", headers=admin)
    api.post(f"/users/{ada.id}/report", json={"reason": "spam"}, headers=bob.headers)
    api.delete(f"/admin/users/{ada.id}/attributes/perfect_sunday", headers=admin)
    (report,) = api.get("/admin/reports", headers=admin).json()["reports"]
    assert report["evidence"]["attributes"] == pitch
    assert "perfect_sunday" not in own(api, ada)["attributes"]


def test_a_running_api_follows_an_edit_and_loses_nothing(api, settings, ada):
    before = edit(api, ada, preferences=PREFERENCES | {"filters": FILTERS}).json()
    retired = FILE.replace('"serious", ', "").replace("height_cm", "shoe").replace("trans ", "cis ")
    assert "height_cm" in described(api)["AttributesIn"]["properties"]
    put_in_force(settings, retired)
    eventually(lambda: "height_cm" not in own(api, ada)["attributes"])
    assert "height_cm" not in described(api)["AttributesIn"]["properties"]
    kept = edit(api, ada).json()
    assert (kept["gender"], kept["attributes"]["goal"]) == ("trans woman", "serious")
    assert kept["preferences"]["filters"] == {"goal": ["serious"]}
    assert api.get("/profile/export", headers=ada.headers).json()["profile"]["attributes"] == ALL
    with pytest.raises(AssertionError, match=r"attributes\.goal"):
        sign_up(api, settings, "bea", attributes={"goal": "serious"})

    put_in_force(settings, FILE)
    eventually(lambda: own(api, ada)["attributes"] == before["attributes"])


def test_deletion_leaves_no_attribute(api, world, ada):
    edit(api, ada, preferences=PREFERENCES | {"filters": FILTERS})
    api.delete("/profile", headers=ada.headers)
    left = """SELECT count(*) FROM profiles WHERE gender_label IS NOT NULL
        OR attributes || filters <> '{}' OR trait_codes || wanted_codes <> '' OR traits <> '{}'"""
    assert world.value(left) == 0


def test_the_reference_describes_the_apps_own_fields(api):
    schemas = described(api)

    def part(model, field):
        return schemas[schemas[model]["properties"][field]["$ref"].rpartition("/")[2]]

    sent = part("ProfileIn", "attributes")["properties"]
    assert sent.keys() == ALL.keys() and sent["height_cm"]["maximum"] == 250
    assert "trans woman" in part("ProfileIn", "gender")["enum"]
    assert part("Preferences", "filters")["properties"].keys() == {*PUBLIC, "verified"}
    assert part("Card", "attributes")["properties"]["goal"] == {"type": "string"}

import json
from datetime import UTC, datetime, timedelta

import pytest

from features import geo
from serving.auth import tokens
from serving.profiles import rules
from serving.profiles.routes import EDITS
from tests.support.api import bearer, problem
from tests.support.profiles import PREFERENCES, PROFILE, sign_up
from tests.support.world import PARIS

BERLIN = {"lat": 52.52, "lon": 13.405}


def without(fields, name):
    return {key: value for key, value in fields.items() if key != name}


def test_a_profile_round_trips_with_its_position_snapped(api, settings, world):
    ada = sign_up(api, settings, "ada", interests=[" Rock  Climbing", "JAZZ", "jazz", " "])
    profile = api.get("/profile", headers=ada.headers).json()

    centre = geo.snap(*PARIS)
    assert profile == PROFILE | {
        "attributes": {},
        "held": [],
        "held_photos": [],
        "user_id": str(ada.id),
        "bio": "",
        "interests": ["rock climbing", "jazz"],
        "photos": [],
        "paused": False,
        "location": {"lat": centre.lat, "lon": centre.lon},
        "preferences": PREFERENCES | {"required_interests": [], "filters": {}},
    }
    assert api.put("/profile", json=profile, headers=ada.headers).json() == profile
    assert world.value("SELECT version FROM profiles") == 1


def test_null_for_an_optional_field_is_the_same_as_leaving_it_out(api, settings):
    preferences = PREFERENCES | {"required_interests": None}
    ada = sign_up(api, settings, "ada", bio=None, interests=None, preferences=preferences)
    profile = api.get("/profile", headers=ada.headers).json()
    assert profile == api.put("/profile", json=PROFILE, headers=ada.headers).json()


def test_there_is_no_profile_before_the_first_put(api, settings):
    reply = api.get("/profile", headers=bearer(tokens.issue(settings, "new")))
    assert problem(reply) == (404, "no_profile")


def test_the_birth_date_cannot_change(api, settings):
    ada = sign_up(api, settings, "ada", birth_date="1960-03-01")
    edit = PROFILE | {"birth_date": "2000-03-01", "name": "Eve"}
    assert problem(api.put("/profile", json=edit, headers=ada.headers)) == (422, "birth_date_fixed")
    assert api.get("/profile", headers=ada.headers).json()["name"] == "Ada"


def test_a_bio_of_emoji_at_the_limit_round_trips(api, settings):
    bio = "🦊" * rules.MAX_BIO
    ada = sign_up(api, settings, "ada", bio=bio)
    assert api.get("/profile", headers=ada.headers).json()["bio"] == bio


def test_bad_profiles_are_refused_and_store_nothing(api, settings, world):
    nearly_18 = datetime.now(UTC).date() - timedelta(days=18 * 365)
    changes = [
        *({"name": name} for name in ("", "  ", "a\0b", "\ud800", "a" * (rules.MAX_NAME + 1))),
        *({"bio": bio} for bio in ("\0", "\udfff", "🦊" * (rules.MAX_BIO + 1))),
        *({"birth_date": day} for day in (str(nearly_18), "1850-01-01", "1995-02-30", 0, None)),
        *({"interests": [name]} for name in ("\0", "\ud800", "ﷺ" * rules.MAX_INTEREST)),
        {"interests": [str(n) for n in range(rules.MAX_INTERESTS + 1)]},
        {"gender": "other"},
        *({"location": {"lat": lat, "lon": 0}} for lat in (95, float("nan"), True, None)),
        *(
            {"preferences": PREFERENCES | change}
            for change in (
                {"interested_in": []},
                {"age_min": 17},
                {"age_min": 40, "age_max": 39},
                {"max_distance_km": 1},
                {"max_distance_km": 162},
                {"required_interests": list("abcdef")},
            )
        ),
    ]
    headers = bearer(tokens.issue(settings, "ada")) | {"Content-Type": "application/json"}
    for body in [PROFILE | change for change in changes] + [without(PROFILE, k) for k in PROFILE]:
        reply = api.put("/profile", content=json.dumps(body), headers=headers)
        assert problem(reply) == (422, "invalid_request"), body
    assert world.value("SELECT count(*) FROM profiles") == 0


@pytest.mark.parametrize(
    ("path", "body", "version"),
    [
        ("location", BERLIN, 1),
        ("preferences", PREFERENCES | {"required_interests": ["Jazz"]}, 2),
        ("visibility", {"paused": True}, 1),
    ],
)
def test_one_part_can_be_changed_alone(api, settings, world, path, body, version):
    ada = sign_up(api, settings, "ada")
    before = api.get("/profile", headers=ada.headers).json()
    after = api.put(f"/profile/{path}", json=body, headers=ada.headers).json()

    changed = [key for key in before if before[key] != after[key]]
    assert changed == ["paused" if path == "visibility" else path]
    assert world.value("SELECT version FROM profiles") == version


def test_a_move_within_the_cell_writes_nothing(api, settings, world):
    ada = sign_up(api, settings, "ada")
    centre = geo.snap(*PARIS)
    nearby = {"lat": centre.lat + 0.002, "lon": centre.lon}
    assert api.put("/profile/location", json=nearby, headers=ada.headers).status_code == 200
    assert world.value("SELECT revision FROM profiles") == 1


def test_edits_past_the_rate_limit_are_refused(api, settings, redis):
    ada = sign_up(api, settings, "ada")
    redis.execute_command(*EDITS.command(ada.id, EDITS.allowance))
    for path, body in (("/profile", PROFILE), ("/profile/location", BERLIN)):
        assert problem(api.put(path, json=body, headers=ada.headers)) == (429, "rate_limited")

from datetime import UTC, date, datetime

import pytest

from serving.auth import tokens
from tests.support.api import bearer, problem
from tests.support.chat import Side
from tests.support.profiles import MINOR, PROFILE, sign_up
from tests.support.safety import come_back, leave, pause
from tests.support.swiping import swipe
from tests.support.world import born

UNDERAGE = (403, "underage")


@pytest.fixture
def apply(api, settings):
    headers = bearer(tokens.issue(settings, "kim"))
    return lambda body: api.put("/profile", json=body, headers=headers)


def born_on(day):
    return PROFILE | {"birth_date": day.isoformat()}


def test_someone_refused_as_under_age_waits_until_they_are_18(apply, world):
    leap_year = (datetime.now(UTC).year - 10) // 4 * 4
    for body in (born_on(date(leap_year, 2, 29)), MINOR):  # the second cannot shorten the wait
        assert problem(apply(body)) == (422, "invalid_request")
        assert problem(apply(PROFILE)) == UNDERAGE
    until = world.value("SELECT until FROM sanctions")
    assert until == datetime(leap_year + 18, 3, 1, tzinfo=UTC)
    world.db.execute("UPDATE sanctions SET until = now()")
    assert apply(PROFILE).status_code == 200


def test_an_admin_can_clear_the_refusal(api, apply, admin):
    apply(MINOR)
    cleared = [api.delete("/admin/age-refusals?subject=kim", headers=admin) for _ in range(2)]
    assert [reply.status_code for reply in cleared] == [204, 404]
    assert apply(PROFILE).status_code == 200
    (entry,) = api.get("/admin/audit", headers=admin).json()["entries"]
    assert entry["action"] == "clear_age_refusal"


def test_an_impossible_date_or_a_members_slip_shuts_nobody_out(apply, world):
    for day in (born(-2), born(200), date.max):
        assert apply(born_on(day)).status_code == 422
    assert [apply(body).status_code for body in (PROFILE, MINOR, PROFILE)] == [200, 422, 200]
    assert world.value("SELECT count(*) FROM sanctions") == 0


def test_gender_changes_are_few_even_through_a_deletion(api, apply, world):
    kim = sign_up(api, world.settings, "kim", gender="man")
    assert apply(born_on(born(40))).status_code == 422  # not saved, so not counted
    assert apply(PROFILE).status_code == 200
    kim = come_back(api, world, kim, gender="man")

    refused = apply(PROFILE)
    assert problem(refused) == (429, "gender_change_limit")
    assert 89 * 86400 < int(refused.headers["Retry-After"]) <= 90 * 86400
    assert apply(PROFILE | {"gender": "man", "bio": "other edits go on"}).status_code == 200
    leave(api, world, kim, erased=True)
    assert problem(apply(PROFILE)) == (429, "gender_change_limit")

    world.db.execute("UPDATE gender_changes SET changed_at = changed_at - interval '90 days'")
    assert apply(PROFILE).status_code == 200


def test_nothing_that_a_match_or_a_liked_person_sees_follows_a_move(api, world):
    ada = world.person(at=(48.9, 2.5))
    partner, liked, slow = world.person(), world.person(), world.person()
    for other in (partner, liked, slow):
        swipe(api, ada, other)
    match = swipe(api, partner, ada).json()["match_id"]

    def seen():
        reads = [(partner, f"/matches/{match}"), (partner, f"/users/{ada.id}")]
        reads += [(liked, "/likes"), (liked, f"/users/{ada.id}"), (ada, f"/users/{liked.id}")]
        inbox = api.get("/matches", headers=partner.headers).json()["matches"]
        return inbox, [api.get(path, headers=who.headers).json() for who, path in reads]

    before = seen()
    distance = before[0][0]["user"]["distance_km"]
    assert 10 <= distance <= 14
    for person, lat in ((ada, 48.86), (ada, 51.5), (partner, 45.0), (liked, 51.0)):
        api.put("/profile/location", json={"lat": lat, "lon": 2.35}, headers=person.headers)
        assert seen() == before

    late = Side(api, slow, swipe(api, slow, ada).json()["match_id"])
    pause(api, ada)
    assert late.entry()["user"]["distance_km"] == distance

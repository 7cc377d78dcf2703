from datetime import UTC, datetime, timedelta

import pytest

from features.vocabulary import Decision
from tests.support.api import serve
from tests.support.app_files import with_app_file
from tests.support.decks import read

BERLIN = {"lat": 52.52, "lon": 13.405}


@pytest.fixture
def api(settings):
    with serve(with_app_file(settings)) as client:
        yield client


def look(api, viewer, other):
    return api.get(f"/users/{other.id}", headers=viewer.headers)


def test_only_someone_who_could_be_shown_can_be_read(api, world):
    ada, neighbour, passed, blocker, ex = (world.person() for _ in range(5))
    hidden = [world.person(paused=True), world.person(seeks=["man"]), world.person(at=(0, 0))]
    world.swipe(ada, passed, Decision.PASS)
    api.post(f"/users/{ada.id}/block", headers=blocker.headers)
    api.post(f"/matches/{world.match(ada, ex)}/unmatch", headers=ex.headers)

    assert [look(api, ada, neighbour).json()] == read(api, ada)["cards"]
    nobody = api.get(f"/users/{10**18}", headers=ada.headers)
    assert nobody.status_code == 404
    assert {look(api, ada, one).text for one in (*hidden, passed, blocker, ex)} == {nobody.text}


def test_a_match_cannot_follow_a_move(api, world):
    ada, bob = world.person(), world.person()
    world.match(ada, bob)
    before = look(api, bob, ada).json()
    api.put("/profile/location", json=BERLIN, headers=ada.headers)
    api.put("/profile/visibility", json={"paused": True}, headers=ada.headers)
    assert look(api, bob, ada).json() == before


def test_only_a_plan_that_shows_likes_learns_of_a_super_like(api, world):
    ada, fan, other = (world.person() for _ in range(3))
    api.post("/swipes", json={"target_id": str(ada.id), "decision": "super"}, headers=fan.headers)

    def marked():
        cards = [*read(api, ada)["cards"], *api.get("/likes", headers=ada.headers).json()["cards"]]
        cards += [look(api, ada, one).json() for one in (fan, other)]
        return [int(card["user_id"]) for card in cards if card["super_like"]]

    def give(plan):
        api.put(f"/admin/users/{ada.id}/plan", json={"plan": plan}, headers=world.admin_headers())

    assert marked() == []
    give("gold")
    assert marked() == [fan.id] * 3
    before = look(api, ada, fan).json()
    api.put("/profile/location", json=BERLIN, headers=fan.headers)
    assert look(api, ada, fan).json() == before
    give("free")
    assert look(api, ada, fan).status_code == 404


def test_activity_shows_only_as_lately_or_not(api, world):
    ada, now = world.person(), datetime.now(UTC)
    others = [world.person(last_active_at=now - timedelta(days)) for days in (0, 3, 4)]
    assert [look(api, ada, one).json()["active_lately"] for one in others] == [True, True, False]

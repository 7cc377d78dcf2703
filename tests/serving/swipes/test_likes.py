import pytest

from features.vocabulary import Decision
from serving.core import paging
from serving.core.problems import Invalid
from serving.swipes import likes
from tests.support.api import read_all
from tests.support.swiping import swipe

LYON = (45.76, 4.84)


def page(api, person):
    return api.get("/likes", headers=person.headers).json()


def test_likes_obey_the_viewers_own_preferences(api, world):
    ann = world.person(seeks=["man"], age_min=25, age_max=35, required_interests=["jazz"])
    suitable = {"gender": "man", "age": 35, "interests": ["jazz"]}
    changes = [{"gender": "woman"}, {"age": 36}, {"age": 24}, {"interests": ["folk"]}]
    fans = [world.person(**suitable | change) for change in [{}, {"at": LYON}, *changes]]
    for fan in fans:
        world.swipe(fan, ann)
    found = page(api, ann)
    assert {int(card["user_id"]) for card in found["cards"]} == {fans[0].id, fans[1].id}
    assert found["total"] == 2


def test_a_likers_distance_follows_no_move(api, world):
    ann, bob, imported = world.person(), world.person(), world.person()
    swipe(api, bob, ann)
    world.swipe(imported, ann)
    for mover in (bob, imported, ann):
        moved = {"lat": LYON[0], "lon": LYON[1]}
        api.put("/profile/location", json=moved, headers=mover.headers).raise_for_status()
        assert [card["distance_km"] for card in page(api, ann)["cards"]] == [1, 1]


def test_paging_gets_past_any_number_who_cannot_be_shown(api, world, monkeypatch):
    monkeypatch.setattr(likes, "MAX_TOTAL", 2)
    monkeypatch.setattr(likes, "MAX_SKIPPED", 3)
    ann = world.person()
    fans = [world.person(paused=n % 9 > 0) for n in range(27)]
    for fan in fans:
        world.swipe(fan, ann)
    first = api.get("/likes?limit=2", headers=ann.headers).json()
    assert (first["cards"], first["total_is_capped"]) == ([], True)
    seen = [int(card["user_id"]) for card in read_all(api, "/likes", "cards", ann.headers)]
    assert seen == [fan.id for fan in reversed(fans[::9])]


def test_likes_are_those_unanswered_and_in_reach_newest_first(api, world, db):
    ann, answered, blocker, blocked, passer, undone = (world.person() for _ in range(6))
    fans = [world.person() for _ in range(5)]
    for person in (answered, blocker, blocked, world.person(paused=True), undone):
        world.swipe(person, ann)
    for fan in fans:
        world.swipe(fan, ann, swiped_at="2026-01-01")
    world.swipe(passer, ann, Decision.PASS)
    world.swipe(ann, answered, Decision.PASS)
    world.swipe(ann, undone, Decision.UNDONE)
    db.execute("SELECT block(%s, %s), block(%s, %s)", [blocker.id, ann.id, ann.id, blocked.id])
    seen, params = [], {"limit": 2}
    for _ in range(3):
        page = api.get("/likes", params=params, headers=ann.headers).json()
        seen += [int(card["user_id"]) for card in page["cards"]]
        params["cursor"] = page["next_cursor"]
        assert (page["total"], page["total_is_capped"]) == (6, False)
    assert seen == [undone.id, *sorted((fan.id for fan in fans), reverse=True)]
    assert page["next_cursor"] is None
    assert api.get("/likes?cursor=x", headers=ann.headers).status_code == 422


def test_counting_likes_stops_at_a_cap_but_listing_does_not(api, world, monkeypatch):
    monkeypatch.setattr(likes, "MAX_TOTAL", 2)
    ann = world.person()
    for _ in range(4):
        world.swipe(world.person(), ann)
    page = api.get("/likes", headers=ann.headers).json()
    assert (len(page["cards"]), page["total"], page["total_is_capped"]) == (4, 2, True)


def test_likes_show_no_times_and_no_cards_to_someone_paused(api, world, db):
    ann = world.person()
    for _ in range(2):
        world.swipe(world.person(), ann)
    cursor = api.get("/likes?limit=1", headers=ann.headers).json()["next_cursor"]
    with pytest.raises(Invalid):
        paging.unpack(cursor, tuple[paging.Moment, paging.Bigint])
    db.execute("UPDATE profiles SET paused = true WHERE id = %s", [ann.id])
    assert api.get("/likes", headers=ann.headers).json()["cards"] == []

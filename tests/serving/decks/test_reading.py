"""GET /deck: full pages, a stable order, refills and refusals."""

import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from features.vocabulary import Decision, Source
from infra.store import keys
from infra.store.served import Served
from serving.decks import cache
from tests.support.decks import Counted, crowd, ids, load, read, shown, stored
from tests.support.waiting import eventually

LYON = (45.764, 4.8357)


def test_a_newcomer_gets_a_deck_with_no_batch_and_no_model(api, world):
    viewer, others = world.person(interests=["jazz", "chess"]), crowd(world, 30, interests=["jazz"])
    reply = read(api, viewer)
    assert (len(reply["cards"]), reply["empty_reason"]) == (25, None)
    assert reply["cards"][0]["common_interests"] == ["jazz"]
    assert set(reply["cards"][0]) == {
        "user_id", "name", "age", "distance_km", "bio", "photos", "common_interests",
        "gender", "interests", "attributes", "active_lately", "super_like",
    }  # fmt: skip
    assert sorted(shown(api, viewer, limit=50)) == sorted(ids(others))


@pytest.mark.settings(deck_size=12)
def test_swiping_through_everyone_gives_full_pages_in_a_stable_order(api, world):
    viewer, others = world.person(), {person.id: person for person in crowd(world, 47)}
    page = shown(api, viewer, limit=10)
    while others:
        assert len(page) == min(10, len(others))
        assert shown(api, viewer, limit=10) == page
        for card in page[:4]:
            world.swipe(viewer, others.pop(card), Decision.PASS)
        before, page = page, shown(api, viewer, limit=10)
        assert page[: len(before[4:])] == before[4:]
    assert read(api, viewer) == {"cards": [], "empty_reason": "seen_everyone"}


@pytest.mark.settings(deck_size=5)
def test_a_page_is_full_however_small_or_stale_the_deck(api, world, redis, settings):
    viewer, gone, others = world.person(), crowd(world, 5, paused=True), crowd(world, 70)
    load(redis, settings, viewer, gone)
    short = Counted("matchdeck_deck_reads_total", outcome="short")
    first = shown(api, viewer, limit=50)
    assert (len(first), short.rise) == (50, 1)
    assert sorted(first + shown(api, viewer, limit=50, exclude=first)) == sorted(ids(others))


def test_a_batch_deck_is_served_as_it_is(api, world, redis, settings):
    viewer, others = world.person(), crowd(world, 60)
    load(redis, settings, viewer, others, as_of=datetime.now(UTC).timestamp() - 7200)
    hits = Counted("matchdeck_deck_reads_total", outcome="hit")
    age = Counted("matchdeck_deck_age_seconds_sum")
    builds = Counted("matchdeck_deck_build_seconds_count", order="simple")
    assert shown(api, viewer) == ids(others[:25])
    assert (hits.rise, builds.rise) == (1, 0)
    assert age.rise >= 7200


def test_a_low_deck_is_refilled_behind_its_cards(api, world, redis, settings):
    viewer, others = world.person(), crowd(world, 60)
    load(redis, settings, viewer, others[:12])
    assert shown(api, viewer, limit=10) == ids(others[:10])
    eventually(lambda: len(stored(redis, viewer).cards) == 60)
    assert shown(api, viewer, limit=12) == ids(others[:12])


def test_new_preferences_and_a_move_each_give_a_new_deck(api, world):
    viewer, older, far = world.person(age_max=35), world.person(age=40), world.person(at=LYON)
    near = world.person()
    assert shown(api, viewer) == [near.id]
    world.db.execute("UPDATE profiles SET age_max = 45 WHERE id = %s", [viewer.id])
    assert sorted(shown(api, viewer)) == sorted([near.id, older.id])
    assert shown(api, viewer, lat=LYON[0], lon=LYON[1]) == [far.id]
    assert shown(api, far) == [viewer.id]


def test_a_deck_from_before_a_restore_of_postgres_gives_way(api, world, redis, settings):
    viewer, other = world.person(), world.person()
    load(redis, settings, viewer, [], profile_version=9)
    assert shown(api, viewer) == [other.id]
    assert stored(redis, viewer).profile_version == 1


def test_an_undone_card_comes_back_even_after_a_rebuild(api, world, redis):
    viewer, others = world.person(), crowd(world, 30)
    world.swipe(viewer, others[0], Decision.PASS)
    assert others[0].id not in shown(api, viewer, limit=50)
    world.db.execute("UPDATE swipes SET decision = 0, swiped_at = now()")
    assert shown(api, viewer, limit=1) == [others[0].id]


def test_reads_at_once_share_one_build(api, world):
    viewer, _ = world.person(), crowd(world, 30)
    with ThreadPoolExecutor(8) as threads, world.db.transaction():
        world.db.execute("LOCK person_features")  # holds the first build until all have asked
        misses = Counted("matchdeck_deck_reads_total", outcome="miss")
        builds = Counted("matchdeck_deck_build_seconds_count", order="simple")
        pages = [threads.submit(shown, api, viewer) for _ in range(8)]
        eventually(lambda: misses.rise == 8)
    assert all(page.result() == pages[0].result() for page in pages)
    assert builds.rise == 1


def test_a_read_records_where_its_cards_came_from(api, world, redis, settings, monkeypatch):
    monkeypatch.setattr(cache, "MAX_SERVED", 25)
    viewer, others = world.person(), crowd(world, 80)
    load(redis, settings, viewer, others)
    key, first = keys.served(viewer.id), shown(api, viewer, limit=20)
    assert Served.decode(redis.hget(key, first[3])) == Served(0, 0, 3, Source.BATCH)
    assert 0 < redis.ttl(key) <= cache.SERVED_SECONDS
    for person in others[:18]:
        world.swipe(viewer, person, Decision.PASS)
    second = shown(api, viewer, limit=20, exclude=first[18:])
    assert sorted(map(int, redis.hkeys(key))) == sorted(first[18:] + second)
    assert Served.decode(redis.hget(key, second[3])).position == 23


def test_a_card_keeps_its_place_in_a_session_and_its_scores_reach_its_swipe(api, world, redis):
    viewer, _ = world.person(), crowd(world, 30)

    def place(card):
        return Served.decode(redis.hget(keys.served(viewer.id), card)).position

    page = shown(api, viewer, limit=10)
    assert shown(api, viewer, limit=10, exclude=page[:5])[:5] == page[5:]
    assert [place(card) for card in page] == list(range(10))
    redis.delete(keys.session(viewer.id))  # as after a pause
    time.sleep(1)
    shown(api, viewer, exclude=page[:5])
    assert place(page[7]) == 2
    api.post(
        "/swipes", json={"target_id": str(page[7]), "decision": "like"}, headers=viewer.headers
    )
    logged = world.value("SELECT ARRAY[position, like_chance, like_back_chance] FROM swipes")
    assert logged == pytest.approx([2, *stored(redis, viewer).chances[7].tolist()], rel=1e-3)


def test_activity_is_noted_at_most_hourly(api, world):
    now = datetime.now(UTC)
    for minutes, is_renewed in [(50, False), (70, True)]:
        viewer = world.person(last_active_at=now - timedelta(minutes=minutes))
        listed = "SELECT xmin::text FROM candidates WHERE id = %s"
        before = world.value(listed, viewer.id)
        read(api, viewer)
        noted = world.value("SELECT last_active_at FROM profiles WHERE id = %s", viewer.id)
        assert (noted >= now) == is_renewed
        assert world.value(listed, viewer.id) == before


@pytest.mark.settings(deck_reads_per_minute=3)
def test_reads_are_limited(api, world):
    viewer = world.person()
    replies = [api.get("/deck", headers=viewer.headers) for _ in range(4)]
    assert [reply.status_code for reply in replies] == [200, 200, 200, 429]
    assert int(replies[-1].headers["Retry-After"]) >= 1


def test_bad_queries_are_refused(api, world):
    viewer = world.person()
    for query in [
        "limit=0", "limit=51", "lat=48", "lon=2", "lat=91&lon=0", "lat=nan&lon=0", "exclude=x",
        "exclude=-1", f"exclude={2**63}", "exclude=" + ",".join(map(str, range(1, 202))),
    ]:  # fmt: skip
        reply = api.get(f"/deck?{query}", headers=viewer.headers)
        assert (reply.status_code, reply.json()["code"]) == (422, "invalid_request"), query
    assert read(api, viewer, exclude="")["cards"] == []
    assert api.get("/deck").status_code == 401

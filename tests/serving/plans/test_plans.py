from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from features.vocabulary import Decision
from tests.support.api import problem, serve
from tests.support.app_files import with_app_file
from tests.support.decks import shown
from tests.support.swiping import action, replay, stored, swipe, undo

PLANS = """
[plans.free]
likes_per_day = 3
supers_per_day = 1
swipes_per_minute = 100
undo = false
see_likes = false

[plans.silver]
see_likes = false

[plans.gold]
likes_per_day = 4
"""


@pytest.fixture
def api(settings):
    with serve(with_app_file(settings, PLANS), worker=False) as client:
        yield client


def subscribe(api, world, person, plan="gold", **more):
    body = {"plan": plan, **more}
    return api.put(f"/admin/users/{person.id}/plan", json=body, headers=world.admin_headers())


def entitlements(api, person):
    return api.get("/entitlements", headers=person.headers).json()


def left(api, person):
    found = entitlements(api, person)
    return found["likes_left"], found["supers_left"]


def counts(api, person):
    likes, badges = (api.get(p, headers=person.headers).json() for p in ("/likes", "/badges"))
    return likes["total"], badges["likes"]


def outcomes(reply):
    return [result.get("decision") or result["error"] for result in reply.json()["results"]]


def test_the_default_plan_has_every_feature_under_ceilings(settings, world):
    ann, *others = (world.person() for _ in range(7))
    with serve(settings, worker=False) as api:
        assert entitlements(api, ann) | {"resets_at": None} == {
            "plan": "free",
            "likes_left": 500,
            "supers_left": 5,
            "resets_at": None,
            "undo": True,
            "see_likes": True,
        }
        supers = replay(api, ann, [action(other, "super") for other in others])
        assert outcomes(supers) == ["super"] * 5 + ["quota_spent"]
        passes = [replay(api, ann, [action(others[0], "pass")] * 100) for _ in range(10)]
        assert [reply.status_code for reply in passes] == [200] * 9 + [429]


def test_only_a_new_like_spends_and_a_refused_one_is_not_stored(api, world, db, redis):
    ann, hidden, (bob, cat, dan, eve, fay) = (
        *(world.person(), world.person(paused=True)),
        (world.person() for _ in range(5)),
    )
    steps = [(bob, "like"), (bob, "like"), (cat, "pass"), (cat, "like"), (hidden, "like")]
    steps += [(dan, "like"), (eve, "like"), (fay, "like"), (bob, "like")]
    reply = replay(api, ann, [action(*step) for step in steps])
    assert outcomes(reply) == [
        *("like", "like", "pass", "pass", "not_found", "like", "like", "quota_spent", "like")
    ]
    redis.flushall()
    refusal = swipe(api, ann, fay)
    assert (problem(refusal), stored(db, ann, fay)) == ((429, "quota_spent"), None)
    resets_at = entitlements(api, ann)["resets_at"]
    wait = (datetime.fromisoformat(resets_at) - datetime.now(UTC)).total_seconds()
    assert resets_at in refusal.json()["detail"]
    for each in (reply, refusal):
        assert int(each.headers["Retry-After"]) == pytest.approx(wait, abs=60)
    assert swipe(api, ann, bob).status_code == 200
    assert left(api, ann) == (0, 1)
    assert swipe(api, ann, fay, "super").status_code == 200
    db.execute("UPDATE likes_given SET day = day - 1")
    assert left(api, ann) == (3, 1)


def test_parallel_requests_to_two_servers_cannot_overspend(settings, api, world):
    ann, *others = (world.person() for _ in range(25))
    with serve(with_app_file(settings, PLANS), worker=False) as second, ThreadPoolExecutor(12) as t:
        replies = list(t.map(swipe, [api, second] * 12, [ann] * 24, others))
    assert sorted(reply.status_code for reply in replies) == [200] * 3 + [429] * 21


def test_undo_needs_its_plan_and_refills_nothing(api, world, db):
    ann, bob = world.person(), world.person()
    swipe(api, ann, bob)
    assert problem(undo(api, ann, bob)) == (403, "plan_required")
    assert outcomes(replay(api, ann, [action(bob, "undo")])) == ["plan_required"]
    assert stored(db, ann, bob) == (Decision.LIKE, 1)
    subscribe(api, world, ann)
    steps = [action(bob, decision) for decision in ("undo", "like") * 4]
    assert outcomes(replay(api, ann, steps)) == ["undone", "like"] * 3 + ["undone", "quota_spent"]


def test_without_see_likes_there_is_only_their_number(api, world):
    ann, *fans = (world.person() for _ in range(4))
    for fan in fans:
        world.swipe(fan, ann)
    bare = {"cards": [], "total": 3, "total_is_capped": False, "next_cursor": None}
    assert api.get("/likes?limit=1", headers=ann.headers).json() == bare
    subscribe(api, world, ann)
    cursor = api.get("/likes?limit=1", headers=ann.headers).json()["next_cursor"]
    subscribe(api, world, ann, "free")
    assert api.get("/likes", params={"cursor": cursor}, headers=ann.headers).json() == bare


def test_neither_a_block_nor_lifting_it_tells_who_is_counted(api, world, db):
    ann, fan = world.person(), world.person()
    world.swipe(fan, ann)
    for method in ("POST", "DELETE", "POST"):
        api.request(method, f"/users/{fan.id}/block", headers=ann.headers).raise_for_status()
        assert counts(api, ann) == (1, 1)
    db.execute("UPDATE blocks SET created_at = date_trunc('day', now(), 'UTC') - interval '1 s'")
    assert counts(api, ann) == (0, 0)
    api.delete(f"/users/{fan.id}/block", headers=ann.headers).raise_for_status()
    assert counts(api, ann) == (0, 0)


def test_narrowing_ones_preferences_does_not_describe_who_is_counted(api, world):
    ann, fan = world.person(), world.person()
    world.swipe(fan, ann)
    narrow = {"interested_in": ["nonbinary"], "age_min": 90, "age_max": 90, "max_distance_km": 5}
    api.put("/profile/preferences", json=narrow, headers=ann.headers).raise_for_status()
    assert counts(api, ann) == (1, 1)
    subscribe(api, world, ann)
    assert counts(api, ann) == (0, 0)


def test_a_pass_that_can_be_undone_does_not_tell_who_is_counted(api, world, db):
    ann, fan, other = (world.person() for _ in range(3))
    subscribe(api, world, ann, "silver")
    world.swipe(fan, ann)
    for decision in ("pass", "undo", "pass"):
        replay(api, ann, [action(fan, decision), action(other, decision)]).raise_for_status()
        assert counts(api, ann) == (1, 1)
    db.execute("UPDATE swipes SET swiped_at = swiped_at - interval '1 day'")
    assert counts(api, ann) == (0, 0)


@pytest.mark.parametrize(("plan", "moves"), [("free", False), ("gold", True)])
def test_a_super_like_moves_a_card_only_for_a_plan_that_sees_likes(api, world, plan, moves):
    ann, *others = (world.person() for _ in range(8))
    subscribe(api, world, ann, plan)
    before = shown(api, ann)
    (last,) = (other for other in others if other.id == before[-1])
    swipe(api, last, ann, "super").raise_for_status()
    assert shown(api, ann) == ([last.id, *before[:-1]] if moves else before)


def test_a_refused_like_does_not_tell_who_likes_back(api, world):
    ann, fan, *others = (world.person() for _ in range(6))
    world.swipe(fan, ann)
    replay(api, ann, [action(other) for other in others[:3]])
    assert swipe(api, ann, fan).content == swipe(api, ann, others[3]).content
    batches = [replay(api, ann, [action(target)]) for target in (fan, others[3], others[0])]
    assert batches[0].content == batches[1].content
    assert len(batches[0].content) == len(batches[2].content)


def test_each_plan_has_its_own_pace(api, world):
    ann, bob, cat = world.person(), world.person(), world.person()
    subscribe(api, world, bob)
    passes = [action(cat, "pass")] * 100
    statuses = [replay(api, person, passes).status_code for person in (ann, ann, bob, bob)]
    assert statuses == [200, 429, 200, 200]


def test_a_plan_lasts_until_its_end_and_is_audited(api, world):
    ann, now = world.person(), datetime.now(UTC)
    for days, expected in ((1, "gold"), (-1, "free")):
        subscribe(api, world, ann, until=(now + timedelta(days)).isoformat()).raise_for_status()
        assert entitlements(api, ann)["plan"] == expected
    for mistake in ({"plan": "platinum"}, {"until": "2030-01-01T00:00"}, {"untill": None}):
        assert problem(subscribe(api, world, ann, **mistake)) == (422, "invalid_request")
    assert problem(subscribe(api, world, world.person(status="deleted"))) == (404, "not_found")
    assert world.value("SELECT array_agg(action) FROM audit_log") == ["set_plan"] * 2

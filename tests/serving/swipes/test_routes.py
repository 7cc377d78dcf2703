from types import SimpleNamespace

import pytest

from features.vocabulary import Decision
from infra.store import keys
from infra.store.served import Served
from tests.support.swiping import action, replay, state, stored, swipe, told, undo

NOBODY = SimpleNamespace(id=10**18)


def unmatched(decision):
    return {"decision": decision, "matched": False, "match_id": None}


def test_two_likes_make_one_match_and_tell_both(api, world, db):
    ann, bob = world.person(), world.person()
    assert swipe(api, ann, bob).json() == unmatched("like")
    reply = swipe(api, bob, ann, "super").json()
    match_id = str(world.value("SELECT match_id FROM pairs"))
    assert reply == {"decision": "super", "matched": True, "match_id": match_id}
    assert swipe(api, ann, bob, "pass").json() == {**reply, "decision": "like"}
    assert told(db) == sorted([ann.id, bob.id])


def test_a_like_is_found_after_its_pair_key_is_gone(api, world, redis):
    ann, bob = world.person(), world.person()
    swipe(api, ann, bob)
    assert 0 < redis.ttl(keys.pair(ann.id, bob.id)) <= 60
    redis.flushall()
    assert swipe(api, bob, ann).json()["matched"]


def test_the_first_decision_stands(api, world, db):
    ann, bob = world.person(), world.person()
    world.swipe(bob, ann)
    swipe(api, ann, bob, "pass", 1)
    assert swipe(api, ann, bob, "like", 2).json() == unmatched("pass")
    assert swipe(api, ann, bob, "pass", 3).json() == unmatched("pass")
    assert stored(db, ann, bob) == (Decision.PASS, 1)
    assert state(db, ann, bob) == "none"


def test_changed_preferences_refuse_no_swipe(api, world, db):
    ann, bob = world.person(), world.person(age=50)
    swipe(api, ann, bob)
    db.execute("UPDATE profiles SET age_max = 30 WHERE id = %s", [ann.id])
    assert swipe(api, bob, ann).json()["matched"]


def test_replies_have_one_size_and_hide_a_pass(api, world):
    ann, passer, fan, *others = (world.person() for _ in range(6))
    world.swipe(passer, ann, Decision.PASS)
    world.swipe(fan, ann)
    replies = [swipe(api, ann, passer), swipe(api, ann, others[0]), swipe(api, ann, fan, "super")]
    replies += [swipe(api, ann, others[1], "pass"), swipe(api, ann, others[2], "super")]
    assert replies[0].content == replies[1].content
    assert replies[2].json()["matched"]
    assert len({(len(r.content), len(str(r.headers.raw))) for r in replies}) == 1
    batches = [replay(api, ann, [action(target)]) for target in (fan, others[1], NOBODY)]
    assert len({len(reply.content) for reply in batches}) == 1


def test_everyone_out_of_reach_gets_the_same_404(api, world, db):
    ann, blocker, blocked = world.person(), world.person(), world.person()
    db.execute("SELECT block(%s, %s), block(%s, %s)", [blocker.id, ann.id, ann.id, blocked.id])
    hidden = [world.person(paused=True), *(world.person(status=s) for s in ("banned", "deleted"))]
    targets = [NOBODY, ann, blocker, blocked, *hidden]
    replies = [send(api, ann, target) for target in targets for send in (swipe, undo)]
    assert {(reply.status_code, reply.content) for reply in replies} == {(404, replies[0].content)}
    assert world.value("SELECT count(*) FROM swipes") == 0


def test_a_ban_or_a_new_account_takes_effect_at_once(api, world, db):
    ann, bob, cat = world.person(), world.person(), world.person()
    swipe(api, ann, bob)
    db.execute("SELECT set_status(%s, 'banned')", [ann.id])
    assert swipe(api, ann, cat).json()["code"] == "banned"
    db.execute("UPDATE profiles SET status = 'deleted', subject = 'gone' WHERE id = %s", [ann.id])
    anew = world.person(subject=ann.subject)
    assert swipe(api, ann, cat).status_code == 200
    assert (stored(db, ann, cat), stored(db, anew, cat)) == (None, (Decision.LIKE, 1))
    db.execute("SELECT set_status(%s, 'deleted')", [anew.id])
    assert replay(api, ann, [action(bob)]).json()["code"] == "no_profile"


def test_a_swipe_records_where_its_card_came_from(api, world, db, redis):
    ann, bob, cat = world.person(), world.person(), world.person()
    columns = "model_version, arm, position, source"
    redis.hset(keys.served(ann.id), str(bob.id), Served(7, 1, 12, 3).encode())
    replay(api, ann, [action(cat), action(bob)])
    assert stored(db, ann, bob, columns) == (7, 1, 12, 3)
    assert stored(db, ann, cat, columns) == (None,) * 4
    undo(api, ann, bob)
    redis.hset(keys.served(ann.id), str(bob.id), Served(8, 0, 2, 1).encode())
    swipe(api, ann, bob)
    assert stored(db, ann, bob, columns) == (8, 0, 2, 1)


def test_undo_withdraws_a_like_unless_it_matched(api, world, db):
    ann, bob = world.person(), world.person()
    swipe(api, ann, bob)
    assert undo(api, ann, bob).json() == undo(api, ann, bob).json() == unmatched("undone")
    assert stored(db, ann, bob) == (Decision.UNDONE, 2)
    assert not swipe(api, bob, ann).json()["matched"]  # though the pair key proposes it
    assert swipe(api, ann, bob).json()["matched"]
    refusal = undo(api, ann, bob)
    assert (refusal.status_code, refusal.json()["code"]) == (409, "already_matched")
    assert stored(db, ann, bob) == (Decision.LIKE, 3)


def test_a_batch_runs_in_order_and_can_be_sent_again(api, world, db):
    ann, bob, fan = world.person(), world.person(), world.person()
    world.swipe(fan, ann)
    steps = [(bob, "like"), (NOBODY, "like"), (bob, "undo"), (bob, "pass"), (bob, "like")]
    steps += [(fan, "like"), (fan, "undo")]
    actions = [action(*step, client_time=time) for time, step in enumerate(steps)]
    results = replay(api, ann, actions).json()["results"]
    assert [result.get("decision") or result["error"] for result in results] == [
        *("like", "not_found", "undone", "pass", "pass", "like", "already_matched")
    ]
    assert replay(api, ann, actions).json()["results"][3:] == results[3:]
    assert stored(db, ann, bob) == (Decision.PASS, 3)
    assert replay(api, ann, []).json() == {"results": []}
    assert replay(api, ann, [action(bob)] * 101).status_code == 422


@pytest.mark.settings(swipes_per_minute=150)
def test_the_rate_limit_is_per_person_and_a_refusal_costs_nothing(api, world, db):
    ann, bob, cat = world.person(), world.person(), world.person()
    assert replay(api, ann, [action(bob, "pass")] * 100).status_code == 200
    refusal = replay(api, ann, [action(cat)] * 100)
    assert (refusal.status_code, stored(db, ann, cat)) == (429, None)
    assert 1 <= int(refusal.headers["Retry-After"]) <= 60
    assert replay(api, ann, [action(bob, "pass")] * 50).status_code == 200
    assert undo(api, ann, bob).status_code == 429
    assert swipe(api, bob, ann).status_code == 200


def test_bad_requests_are_refused_and_store_nothing(api, world):
    ann, bob = world.person(), world.person()
    changes = [{"decision": "undo"}, {"target_id": "x"}, {"target_id": 2**63}, {"client_time": -1}]
    for change in changes:
        reply = api.post("/swipes", json=action(bob) | change, headers=ann.headers)
        assert (reply.status_code, reply.json()["code"]) == (422, "invalid_request")
    assert undo(api, ann, bob, 2**63).status_code == 422
    for headers in ({}, {"Authorization": "Bearer nonsense"}):
        assert api.post("/swipes", json=action(bob), headers=headers).status_code == 401
    assert world.value("SELECT count(*) FROM swipes") == 0


def test_a_malformed_item_fails_alone(api, world):
    ann, bob, cat = world.person(), world.person(), world.person()
    items = [None, action(bob), action(cat, "maybe"), {"target_id": "x"}, action(cat, "pass")]
    invalid = {"error": "invalid_request"}
    expected = [invalid, unmatched("like"), invalid, invalid, unmatched("pass")]
    long_way = {"Authorization": f"bearer {ann.token}"}
    for headers in (ann.headers, long_way):
        reply = api.post("/swipes/batch", json={"swipes": items}, headers=headers)
        assert reply.json()["results"] == expected

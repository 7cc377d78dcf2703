"""Each race is forced into one exact order. None depends on timing."""

import psycopg
import pytest

from features.vocabulary import Decision
from infra.store.swipes import open_swipe_store
from serving.swipes import recording
from serving.swipes.reconciler import recheck
from serving.swipes.scripts import Scripts
from serving.swipes.swipe import Swipe
from tests.support.swiping import (
    action,
    reconcile,
    replay,
    state,
    stored,
    swipe,
    told,
    undo,
    upsert,
    with_services,
)

MATCH = "SELECT make_match(%s, %s)"
PATIENT = ";".join(f"ALTER FUNCTION {f} RESET lock_timeout" for f in ("lock_pairs", "admit_undo"))
RIVALS = {
    "block": "SELECT block(%s, %s)",
    "undo": f"""
        UPDATE swipes SET decision = {Decision.UNDONE}
        FROM (VALUES (%s, %s)) undo (who, whom), admit_undo(who, whom)
        WHERE (swiper, target) = (who, whom)""",
    "ban": "SELECT set_status(%s, 'banned'), %s::bigint",
    "deletion": "SELECT set_status(%s, 'deleted'), %s::bigint",
}


@pytest.fixture
def couple(world):
    """Two people who like each other, and are not matched yet."""
    ann, bob = world.person(), world.person()
    world.swipe(ann, bob)
    world.swipe(bob, ann)
    return ann, bob


def record(settings, *swipes):
    with_services(settings, lambda services: recording.record(services, swipes))
    return swipes


@pytest.mark.parametrize("has_row", [False, True])
@pytest.mark.parametrize("rival", RIVALS)
def test_an_upsert_that_waited_sees_what_it_waited_for(settings, stage, db, couple, rival, has_row):
    db.execute(PATIENT)
    ann, bob = couple
    if has_row:
        db.execute("SELECT lock_pair(%s, %s)", [ann.id, bob.id])
    first = stage.hold(RIVALS[rival], ann.id, bob.id)
    second = stage.blocked(upsert, settings, (bob, ann))
    first.commit()
    assert not second.result()
    assert (state(db, ann, bob), told(db)) == ("none", [])


@pytest.mark.parametrize("rival", ["block", "ban", "deletion"])
def test_a_match_that_got_in_first_is_closed(stage, db, couple, rival):
    ann, bob = couple
    first = stage.hold(MATCH, ann.id, bob.id)
    second = stage.waiting(RIVALS[rival], ann.id, bob.id)
    first.commit()
    second.result()
    assert state(db, ann, bob) == "closed"
    assert told(db) == told(db, "unmatch") == sorted([ann.id, bob.id])


def test_an_undo_that_waited_for_the_upsert_is_refused(bare_api, stage, db, couple):
    db.execute(PATIENT)
    ann, bob = couple
    first = stage.hold(MATCH, ann.id, bob.id)
    second = stage.blocked(undo, bare_api, ann, bob)
    first.commit()
    assert second.result().json()["code"] == "already_matched"
    assert stored(db, ann, bob) == (Decision.LIKE, 1)


def test_two_upserts_make_one_match(settings, stage, world, db, couple):
    db.execute(PATIENT)
    ann, bob = couple
    first = stage.hold(MATCH, ann.id, bob.id)
    second = stage.blocked(upsert, settings, (bob, ann))
    first.commit()
    assert second.result() == {world.value("SELECT match_id FROM pairs")}
    assert told(db) == sorted([ann.id, bob.id])


def test_likes_that_cannot_see_each_other_meet_in_redis(settings, stage, world):
    ann, bob = world.person(), world.person()
    unseen = stage.hold_swipe(ann, bob)
    (his,) = record(settings, Swipe(bob.id, ann.id, 2, None))
    unseen.commit()
    assert not his.liked_back
    hers, his_retry, lone = (
        Swipe(*ids, 2, None) for ids in [(ann.id, bob.id), (bob.id, ann.id), (1, 2)]
    )

    async def pair(services):
        for likes in ([his, lone], [hers, lone], [his_retry]):
            await Scripts(services).pair(likes)

    with_services(settings, pair)
    assert [like.liked_back for like in (his, hers, his_retry, lone)] == [False, True, True, False]


def test_two_people_of_one_match_can_be_banned_at_once(stage, world, db):
    ann, bob = world.person(), world.person()
    world.match(ann, bob)
    first = stage.hold("SELECT FROM profiles WHERE id = %s FOR NO KEY UPDATE", ann.id)
    db.execute("SET lock_timeout = '5s'")
    db.execute("SELECT set_status(%s, 'banned')", [bob.id])  # needs nothing of Ann's
    first.execute("SELECT set_status(%s, 'banned')", [ann.id])
    first.commit()
    assert told(db, "unmatch") == sorted([ann.id, bob.id])


@pytest.mark.parametrize(
    ("obstacle", "removal"),
    [
        (RIVALS["block"], "SELECT unblock(%s, %s)"),
        (RIVALS["ban"], "SELECT set_status(%s, 'active'), %s::bigint"),
    ],
)
def test_a_match_that_waited_behind_an_obstacle_comes_once(settings, db, couple, obstacle, removal):
    ann, bob = couple
    for expected in ("active", "closed"):
        db.execute(obstacle, [ann.id, bob.id])
        reconcile(settings)
        assert state(db, ann, bob) != "active"
        db.execute(removal, [ann.id, bob.id])
        reconcile(settings)
        assert state(db, ann, bob) == expected
    assert told(db) == sorted([ann.id, bob.id])
    assert stored(db, ann, bob) == (Decision.LIKE, 1)


def test_late_retries_lose_to_the_higher_client_time(bare_api, world, db):
    ann, bob = world.person(), world.person()
    swipe(bare_api, ann, bob, "like", 10)
    undo(bare_api, ann, bob, 20)
    assert swipe(bare_api, ann, bob, "like", 10).json()["decision"] == "undone"
    swipe(bare_api, ann, bob, "pass", 30)
    assert undo(bare_api, ann, bob, 20).json()["decision"] == "pass"
    assert stored(db, ann, bob) == (Decision.PASS, 3)


def test_an_undo_may_arrive_before_its_swipe_or_after_the_next(bare_api, world):
    ann, bob, cat = world.person(), world.person(), world.person()
    undo(bare_api, ann, bob, 20)
    assert swipe(bare_api, ann, bob, "like", 10).json()["decision"] == "undone"
    replay(bare_api, ann, [action(cat, "like", 10), action(cat, "like", 30)])
    assert undo(bare_api, ann, cat, 20).json()["decision"] == "like"


def test_a_new_swipe_after_an_undo_is_kept_and_seen_by_the_cursor(settings, world, db, couple):
    ann, bob = couple
    world.undo(ann, bob, 20)
    reconcile(settings)
    late, new = record(settings, Swipe(ann.id, bob.id, 2, 10), Swipe(ann.id, bob.id, 3, 30))
    assert (late.standing, new.standing, state(db, ann, bob)) == (0, 3, "none")
    reconcile(settings)
    assert state(db, ann, bob) == "active"


def test_a_swipe_that_waited_for_its_rival_reports_the_rivals_decision(settings, stage, world):
    ann, bob = world.person(), world.person()
    first = stage.hold_swipe(ann, bob, Decision.PASS)
    second = stage.blocked(record, settings, Swipe(ann.id, bob.id, 2, None))
    first.commit()
    assert second.result()[0].standing == Decision.PASS


@pytest.mark.parametrize("over_tombstones", [False, True])
def test_groups_in_opposite_orders_do_not_deadlock(settings, stage, world, over_tombstones):
    ann, *people = (world.person() for _ in range(4))
    people.sort(key=lambda person: person.id)
    if over_tombstones:
        for person in people:
            world.swipe(ann, person, Decision.UNDONE)
        middle = stage.hold("SELECT FROM swipes WHERE target = %s FOR UPDATE", people[1].id)
    else:
        middle = stage.hold_swipe(ann, people[1], Decision.PASS)
    # Taken as they come, each group would hold one end and then want the other.
    groups = [
        stage.blocked(record, settings, *(Swipe(ann.id, p.id, decision, None) for p in order))
        for decision, order in ((2, people), (3, people[::-1]))
    ]
    middle.rollback()
    assert {swipe.standing for group in groups for swipe in group.result()} == {2}


def test_upserts_in_opposite_orders_do_not_deadlock(settings, stage, world, db):
    db.execute(PATIENT)
    ann, *people = (world.person() for _ in range(4))
    for person in people:
        world.swipe(ann, person)
        world.swipe(person, ann)
    pairs = [(ann, person) for person in sorted(people, key=lambda person: person.id)]
    middle = stage.hold("SELECT lock_pair(%s, %s)", ann.id, pairs[1][1].id)
    groups = [stage.blocked(upsert, settings, *order) for order in (pairs, pairs[::-1])]
    middle.rollback()
    assert [len(group.result()) for group in groups] == [3, 3]
    assert len(told(db)) == 6


def test_a_like_waits_again_whether_its_answers_undo_or_the_tidying_comes_first(
    settings, stage, world
):
    ann, bob, cat = world.person(), world.person(), world.person()
    for fan in (bob, cat):
        world.swipe(fan, ann)
        world.swipe(ann, fan, Decision.PASS)
    tidying = stage.hold("SELECT mark_answered(%s, %s)", [bob.id], [ann.id])
    undoing = stage.blocked(world.undo, ann, bob)
    tidying.commit()
    undoing.result()
    undoing = stage.hold(RIVALS["undo"], ann.id, cat.id)
    with open_swipe_store(settings) as swipes:
        swipes.tidy()
        undoing.commit()
        assert [like.swiper for like in swipes.waiting_likes(ann.id, 5)] == [cat.id, bob.id]


def test_a_recheck_that_fails_is_made_again(settings, stage, db, couple):
    ann, bob = couple
    db.execute(RIVALS["block"], [ann.id, bob.id])
    reconcile(settings)
    db.execute("SELECT unblock(%s, %s)", [ann.id, bob.id])
    editor = stage.hold("SELECT FROM profiles WHERE id = %s FOR NO KEY UPDATE", bob.id)
    with pytest.raises(psycopg.errors.LockNotAvailable):
        with_services(settings, recheck)
    editor.commit()
    with_services(settings, recheck)
    assert state(db, ann, bob) == "active"


def test_bad_swipes_and_duplicates_spoil_no_group(settings, world, db):
    ann, bob, banned = world.person(), world.person(), world.person(status="banned")
    rows = [(ann, banned, 2), (ann, bob, 1), (banned, ann, 2), (ann, bob, 2), (bob, bob, 2)]
    swipes = record(settings, *(Swipe(a.id, b.id, decision, None) for a, b, decision in rows))
    assert [swipe.refusal or swipe.standing for swipe in swipes] == [
        *("not_found", 1, "inactive", 1, "not_found")
    ]
    assert db.execute("SELECT swiper, target FROM swipes").fetchall() == [(ann.id, bob.id)]


def test_imported_history_is_matched_in_silence(settings, world, db):
    ann, bob, cat = world.person(), world.person(), world.person()
    for swiper, target in ((ann, bob), (bob, ann), (ann, cat)):
        world.swipe(swiper, target, imported=True, swiped_at="2020-01-01")
    reconcile(settings)
    assert (state(db, ann, bob), told(db)) == ("active", [])
    assert world.value("SELECT matched_at FROM pairs").year == 2020
    world.swipe(cat, ann)
    reconcile(settings)
    assert told(db) == sorted([ann.id, cat.id])


def test_a_message_that_waited_for_a_block_does_not_land(bare_api, stage, world):
    ann, bob = world.person(), world.person()
    path, body = f"/matches/{world.match(ann, bob)}/messages", {"text": "hi", "client_msg_id": "1"}
    block = stage.hold(RIVALS["block"], bob.id, ann.id)
    message = stage.blocked(lambda: bare_api.post(path, json=body, headers=ann.headers))
    block.commit()
    assert message.result().status_code == 404
    assert world.value("SELECT count(*) FROM messages") == 0

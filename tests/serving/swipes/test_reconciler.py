from infra.store import matching
from serving.swipes.reconciler import IMPORTED, LIVE
from tests.support.api import serve
from tests.support.swiping import reconcile, state, told
from tests.support.waiting import eventually


def like_each_other(world, **columns):
    ann, bob = world.person(), world.person()
    world.swipe(ann, bob, **columns)
    world.swipe(bob, ann, **columns)
    return ann, bob


def test_a_like_that_commits_late_is_neither_lost_nor_waited_for(settings, stage, world, db):
    ann, bob = world.person(), world.person()
    reconcile(settings)
    slow = stage.hold_swipe(ann, bob)
    world.swipe(bob, ann)
    quick = like_each_other(world)
    reconcile(settings)
    assert (state(db, ann, bob), state(db, *quick)) == ("none", "active")
    slow.commit()
    reconcile(settings)
    assert state(db, ann, bob) == "active"


def test_live_likes_do_not_wait_for_imported_ones(settings, world, db):
    history, live = like_each_other(world, imported=True), like_each_other(world)
    reconcile(settings, [LIVE])
    assert (state(db, *history), state(db, *live)) == ("none", "active")
    reconcile(settings, [IMPORTED])
    assert state(db, *history) == "active"


def test_a_window_is_worked_through_in_pieces(settings, world, db, monkeypatch):
    monkeypatch.setattr(matching, "PAIRS_PER_TRANSACTION", 3)
    people = [person.id for _ in range(7) for person in like_each_other(world)]
    reconcile(settings)
    assert told(db) == sorted(people)


def test_a_worker_that_skips_its_turn_leaves_the_window(settings, stage, world, db):
    couple = like_each_other(world)
    other_worker = stage.hold("SELECT pg_advisory_xact_lock(hashtext(%s))", LIVE.cursor)
    reconcile(settings)
    assert state(db, *couple) == "none"
    other_worker.rollback()
    reconcile(settings)
    assert state(db, *couple) == "active"


def test_two_workers_make_each_match_once(settings, world, db):
    with serve(settings), serve(settings):
        people = [person.id for _ in range(20) for person in like_each_other(world)]
        eventually(lambda: len(told(db)) >= len(people), 30)
    assert told(db) == sorted(people)

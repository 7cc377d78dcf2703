"""An undo holds, and no reply tells one reason for someone's absence from another."""

from time import time

import pytest

from features.vocabulary import Decision
from tests.support.swiping import action, reconcile, replay, state, stored, swipe, undo

OBSTACLES = {
    "paused": (
        "UPDATE profiles SET paused = true WHERE id = %(him)s",
        "UPDATE profiles SET paused = false WHERE id = %(him)s",
    ),
    "banned": ("SELECT set_status(%(him)s, 'banned')", "SELECT set_status(%(him)s, 'active')"),
    "he blocks": ("SELECT block(%(him)s, %(her)s)", "SELECT unblock(%(him)s, %(her)s)"),
    "she blocks": ("SELECT block(%(her)s, %(him)s)", "SELECT unblock(%(her)s, %(him)s)"),
}


@pytest.mark.parametrize("has_arrived", [True, False])
def test_an_undo_takes_effect_while_the_other_is_out_of_reach(
    settings, bare_api, world, db, has_arrived
):
    """Also one that overtakes its like, which then arrives once he is back."""
    for obstacle, removal in OBSTACLES.values():
        ann, bob = world.person(), world.person()
        ids = {"her": ann.id, "him": bob.id}
        if has_arrived:
            swipe(bare_api, ann, bob, "like", 10)
        db.execute(obstacle, ids)
        statuses = {undo(bare_api, ann, bob, 20).status_code for _ in range(2)}
        assert statuses == {200 if has_arrived else 404}
        db.execute(removal, ids)
        assert swipe(bare_api, ann, bob, "like", 10).json()["decision"] == "undone"
        assert not swipe(bare_api, bob, ann).json()["matched"]
        reconcile(settings)
        assert state(db, ann, bob) == "none"


def test_a_clock_three_years_ahead_does_not_outlast_the_moment(bare_api, world, db):
    ann, bob, now = world.person(), world.person(), int(time() * 1000)
    ahead = now + 3 * 365 * 86_400_000
    replay(bare_api, ann, [action(bob, "pass", ahead), action(bob, "undo", ahead + 1)])
    assert swipe(bare_api, ann, bob, "pass", ahead).json()["decision"] == "undone"
    assert swipe(bare_api, ann, bob, "like", now).json()["decision"] == "like"
    assert stored(db, ann, bob) == (Decision.LIKE, 3)


def test_a_clock_that_is_behind_neither_stops_an_undo_nor_outlasts_one(bare_api, world):
    ann, bob, now = world.person(), world.person(), int(time() * 1000)
    hour, years = 3_600_000, 3 * 365 * 86_400_000
    swipe(bare_api, ann, bob, "like", now)
    assert undo(bare_api, ann, bob, now - hour).json()["decision"] == "undone"
    assert swipe(bare_api, ann, bob, "like", now).json()["decision"] == "undone"  # a retry
    assert swipe(bare_api, ann, bob, "pass", now - years).json()["decision"] == "pass"


def test_a_former_match_cannot_tell_how_it_ended(bare_api, world, db):
    endings = [obstacle for name, (obstacle, _) in OBSTACLES.items() if name != "paused"]
    seen = set()
    for ending in [*endings, "SELECT close_match(%(him)s, %(her)s)"]:
        ann, bob = world.person(), world.person()
        world.match(ann, bob)
        db.execute(ending, {"her": ann.id, "him": bob.id})
        replies = [swipe(bare_api, ann, bob, decision) for decision in ("like", "pass", "super")]
        replies += [undo(bare_api, ann, bob), undo(bare_api, ann, bob, 0)]
        replies += [replay(bare_api, ann, [action(bob), action(bob, "undo")])]
        replies += [bare_api.get("/likes", headers=ann.headers)]
        assert [reply.status_code for reply in replies] == [404, 404, 404, 409, 409, 200, 200]
        seen.add(tuple(reply.content for reply in replies))
    assert len(seen) == 1

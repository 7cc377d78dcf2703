from types import SimpleNamespace

import pytest

from tests.support.api import problem, read_all
from tests.support.chat import Side
from tests.support.safety import SPAM, block, block_list, blocked_by, pause, report, unblock


def test_a_block_closes_the_match_for_both_and_for_good(api, world):
    ada, bob = world.person(), world.person()
    match = world.match(ada, bob)
    assert [block(api, ada, bob).status_code for _ in range(2)] == [204, 204]
    assert (blocked_by(api, ada), blocked_by(api, bob)) == ([bob.id], [])

    assert [unblock(api, ada, bob).status_code for _ in range(2)] == [204, 204]
    assert blocked_by(api, ada) == []
    for person in (ada, bob):
        assert api.get("/matches", headers=person.headers).json()["matches"] == []
        assert Side(api, person, match).post("hello?").status_code == 404


def test_only_the_blocker_can_lift_a_block(api, world):
    ada, bob = world.person(), world.person()
    world.match(ada, bob)
    block(api, ada, bob)
    unblock(api, bob, ada)
    assert world.value("SELECT is_blocked(%s, %s)", ada.id, bob.id)


def test_a_block_stands_and_reveals_nothing_of_who_is_hidden_or_why(api, world):
    ada, blocking, deleted = world.person(), world.person(), world.person()
    block(api, blocking, ada)
    api.delete("/profile", headers=deleted.headers)
    out = [world.person(status=status) for status in ("banned", "suspended")]
    hidden = [world.person(paused=True), blocking, *out, deleted]
    everyone = [*hidden, SimpleNamespace(id=10**18)]

    for other in everyone:
        assert [act(api, ada, other).status_code for act in (unblock, block)] == [204, 204]
    assert block_list(api, ada) == [(other.id, "") for other in reversed(everyone)]
    assert [report(api, ada, other).status_code for other in hidden] == [201] * len(hidden)
    assert problem(block(api, ada, ada)) == problem(report(api, ada, ada)) == (404, "not_found")

    unblock(api, blocking, ada)
    for other in hidden[:-1]:
        assert world.value("SELECT is_blocked(%s, %s)", ada.id, other.id)


def test_blocking_first_is_no_escape_for_someone_who_sent_a_super_like(api, world):
    ada, bob = world.person(), world.person(bio="an abusive bio")
    like = {"target_id": str(ada.id), "decision": "super"}
    api.post("/swipes", json=like, headers=bob.headers).raise_for_status()
    block(api, bob, ada)
    assert (report(api, ada, bob).status_code, block(api, ada, bob).status_code) == (201, 204)
    unblock(api, bob, ada)
    assert api.get("/likes", headers=ada.headers).json()["cards"] == []
    (filed,) = api.get("/admin/reports", headers=world.admin_headers()).json()["reports"]
    assert filed["evidence"]["bio"] == "an abusive bio"


@pytest.mark.parametrize("ending", ["unmatch", "block"])
def test_the_list_does_not_tell_an_unmatch_from_a_block_or_follow_a_name(api, world, ending):
    ada, bob = world.person(name="Ada"), world.person()
    match = world.match(ada, bob)
    path = f"/matches/{match}/unmatch" if ending == "unmatch" else f"/users/{bob.id}/block"
    api.post(path, headers=ada.headers).raise_for_status()
    for name in ("Eve", "Ivy"):
        world.db.execute("UPDATE profiles SET name = %s WHERE id = %s", [name, ada.id])
        block(api, bob, ada)
        assert block_list(api, bob) == [(ada.id, "Ada")]
        unblock(api, bob, ada)


def test_a_former_match_cannot_escape_a_report_by_blocking_or_pausing(api, world):
    ada, bob = world.person(), world.person()
    world.match(ada, bob)
    block(api, bob, ada)
    pause(api, bob)
    assert report(api, ada, bob).status_code == 201
    assert blocked_by(api, ada) == [bob.id]


def test_a_retried_report_is_filed_once_and_a_new_one_is_not_lost(api, world):
    ada, bob = world.person(), world.person()
    complaints = [SPAM, SPAM, SPAM | {"details": "and threats"}]
    first, retry, other = (report(api, ada, bob, c).json()["report_id"] for c in complaints)
    assert first == retry != other
    assert report(api, ada, bob, SPAM | {"details": "\0"}).status_code == 422


def test_the_block_list_pages_latest_first(api, world):
    ada = world.person()
    others = [world.person() for _ in range(5)]
    for other in others:
        block(api, ada, other)
    listed = read_all(api, "/blocks", "blocks", ada.headers)
    assert [int(entry["user_id"]) for entry in listed] == [other.id for other in reversed(others)]

from types import SimpleNamespace

from tests.support.api import problem, read_all
from tests.support.chat import Side

SPAM = {"reason": "spam"}


def block(api, actor, other):
    return api.post(f"/users/{other.id}/block", headers=actor.headers)


def unblock(api, actor, other):
    return api.delete(f"/users/{other.id}/block", headers=actor.headers)


def report(api, actor, other, complaint=SPAM):
    return api.post(f"/users/{other.id}/report", json=complaint, headers=actor.headers)


def blocked_by(api, person):
    return [int(b["user_id"]) for b in api.get("/blocks", headers=person.headers).json()["blocks"]]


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


def test_missing_paused_blocking_banned_and_deleted_people_get_one_404(api, world):
    ada, blocking, deleted = world.person(), world.person(), world.person()
    block(api, blocking, ada)
    api.delete("/profile", headers=deleted.headers)
    missing = SimpleNamespace(id=10**18)
    hidden = [missing, world.person(paused=True), blocking, world.person(status="banned"), deleted]

    replies = [act(api, ada, other) for act in (block, unblock, report) for other in hidden]
    assert {reply.content for reply in replies} == {replies[0].content}
    assert problem(replies[0]) == problem(block(api, ada, ada)) == (404, "not_found")


def test_a_former_match_cannot_escape_a_report_by_blocking_or_pausing(api, world):
    ada, bob = world.person(), world.person()
    world.match(ada, bob)
    block(api, bob, ada)
    api.put("/profile/visibility", json={"paused": True}, headers=bob.headers)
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

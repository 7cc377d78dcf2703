"""Deleting an account and signing up again sheds nothing, and reveals nothing."""

from datetime import timedelta

import pytest

from serving.privacy import retention
from tests.support import decks, traces
from tests.support.api import problem
from tests.support.chat import Side
from tests.support.photos import fetch, upload
from tests.support.profiles import PROFILE, sign_up
from tests.support.safety import (
    ban,
    block,
    block_list,
    blocked_by,
    come_back,
    leave,
    report,
    reports_about,
    resolve,
    suspend,
    unban,
    unblock,
    unsuspend,
)
from tests.support.swiping import swipe

before_or_after_erasure = pytest.mark.parametrize("erased", [False, True])


def are_apart(api, one, other):
    """Neither is in the other's deck or likes, and no swipe of theirs lands."""
    signs = {
        sign
        for a, b in ((one, other), (other, one))
        for sign in (
            b.id not in decks.shown(api, a),
            swipe(api, a, b, "super").status_code == 404,
        )
    }
    assert len(signs) == 1
    return signs.pop()


def end_retention(world):
    over = {"deleted_retention": timedelta(0)}
    retention.prune(world.db, world.settings.model_copy(update=over))


@before_or_after_erasure
def test_a_report_and_its_block_follow_both_logins(api, world, admin, erased):
    ada, first = world.person(), world.person()
    filed = report(api, ada, first).json()["report_id"]
    bob = first
    for leaver in ("bob", "bob", "ada", "bob", "ada"):
        if leaver == "bob":
            bob = come_back(api, world, bob, erased=erased, name="Someone New")
        else:
            ada = come_back(api, world, ada, erased=erased)
        assert are_apart(api, ada, bob)
        assert block_list(api, ada) == [(first.id, "")]
        assert blocked_by(api, bob) == []
        assert str(bob.id) not in api.get("/profile/export", headers=ada.headers).text
        assert [entry["report_id"] for entry in reports_about(api, admin, bob)] == [filed]

    unblock(api, ada, first)
    assert not are_apart(api, ada, bob)


def test_a_block_outlasts_every_trace_of_the_id_and_can_still_be_lifted(api, world):
    ada, old = world.person(), world.person()
    block(api, ada, old)
    leave(api, world, old, erased=True)
    end_retention(world)
    assert not traces.in_postgres(world.db, traces.forms(old.id, old.subject, old.subject.title()))

    bob = sign_up(api, world.settings, old.subject)
    assert are_apart(api, ada, bob)
    (entry,) = blocked_by(api, ada)
    assert entry != bob.id
    api.delete(f"/users/{entry}/block", headers=ada.headers)
    assert not are_apart(api, ada, bob)


def test_blocking_an_old_id_reaches_the_new_account_without_linking_the_two(api, world):
    ada, old = world.person(), world.person()
    bob = come_back(api, world, old, erased=True)
    match = world.match(ada, bob)
    block(api, ada, old)
    assert Side(api, bob, match).post().status_code == 404

    block(api, ada, bob)
    assert blocked_by(api, ada) == [bob.id, old.id]
    unblock(api, ada, bob)
    assert world.value("SELECT is_blocked(%s, %s)", ada.id, bob.id)


@before_or_after_erasure
def test_a_match_who_deleted_their_account_is_reported_and_banned(api, world, admin, erased):
    ada, bob = world.person(), world.person(bio="a bio")
    upload(api, bob)
    him = Side(api, bob, world.match(ada, bob))
    him.say("a threat")
    him.say("pay by moneygram")
    leave(api, world, bob, erased=erased)
    assert api.get(f"/admin/users/{bob.id}", headers=admin).json()["account"] is None

    stranger = world.person()
    assert [report(api, one, bob).status_code for one in (ada, stranger)] == [201, 201]
    hers, theirs = (entry["evidence"] for entry in reports_about(api, admin, bob))
    said = [(message["text"], message["status"]) for message in hers["messages"]]
    assert said == [("a threat", "delivered"), ("pay by moneygram", "held")]
    assert (hers["bio"], theirs["messages"]) == ("a bio", [])

    ban(api, admin, bob)
    end_retention(world)
    assert fetch(api, hers["photos"][0]["url"]).status_code == 200
    assert problem(api.put("/profile", json=PROFILE, headers=bob.headers)) == (403, "banned")


def test_both_can_leave_and_the_one_who_returns_still_has_the_evidence(api, world, admin):
    ada, bob = world.person(), world.person()
    Side(api, bob, world.match(ada, bob)).say("a threat")
    leave(api, world, bob)
    ada = come_back(api, world, ada, erased=True)
    report(api, ada, bob)
    (entry,) = reports_about(api, admin, bob)
    assert [message["text"] for message in entry["evidence"]["messages"]] == ["a threat"]


def test_someone_with_no_match_leaves_no_profile_behind_but_can_be_reported(api, world, admin):
    ada, bob = world.person(), world.person(bio="xylophones")
    leave(api, world, bob)
    assert not traces.in_postgres(world.db, [b"xylophones", bob.subject.encode()])
    assert report(api, ada, bob).status_code == 201
    assert reports_about(api, admin, bob)[0]["evidence"]["age"] is None


def test_what_was_kept_of_a_deleted_account_ends_with_its_retention(api, world):
    ada, bob = world.person(), world.person(bio="xylophones")
    Side(api, bob, world.match(ada, bob)).say("quokka")
    leave(api, world, bob, erased=True)
    words = [b"xylophones", b"quokka"]
    retention.prune(world.db, world.settings)
    assert traces.in_postgres(world.db, words) == {"deleted_accounts", "kept_messages"}
    end_retention(world)
    assert not traces.in_postgres(world.db, [*words, *traces.forms(bob.id)])
    assert report(api, ada, bob).status_code == 404


def test_a_suspension_keeps_matches_and_is_reversible(api, world, admin):
    ada, bob, eve = world.person(), world.person(), world.person()
    match = world.match(ada, bob)
    suspend(api, admin, bob)
    assert problem(Side(api, bob, match).post()) == (403, "suspended")
    assert bob.id not in decks.shown(api, eve)
    assert swipe(api, eve, bob).status_code == 404

    unsuspend(api, admin, bob)
    Side(api, bob, match).say("back")
    assert Side(api, ada, match).texts() == ["back"]


@pytest.mark.parametrize("last", ["banned", "suspended"])
def test_each_sanction_holds_until_it_is_itself_lifted(api, world, admin, last):
    old = world.person()
    bob = come_back(api, world, old)
    ban(api, admin, old)
    suspend(api, admin, bob)
    (unsuspend if last == "banned" else unban)(api, admin, bob)
    assert problem(api.get("/profile", headers=bob.headers)) == (403, last)
    leave(api, world, bob, erased=True)
    assert problem(api.put("/profile", json=PROFILE, headers=bob.headers)) == (403, last)

    (unban if last == "banned" else unsuspend)(api, admin, old)
    newest = sign_up(api, world.settings, bob.subject)
    history = api.get("/admin/audit", params={"user_id": newest.id}, headers=admin).json()
    assert {e["action"] for e in history["entries"]} == {"ban", "suspend", "unban", "unsuspend"}


def test_one_upheld_grave_report_suspends_the_account_that_they_have_now(api, world, admin):
    ada, eve, old = world.person(), world.person(), world.person()
    grave = report(api, ada, old, {"reason": "underage"})
    bob = come_back(api, world, old)
    resolve(api, admin, report(api, ada, bob), "upheld")
    resolve(api, admin, grave, "dismissed")
    assert bob.id in decks.shown(api, eve)

    resolve(api, admin, grave, "upheld")
    assert bob.id not in decks.shown(api, eve)
    unsuspend(api, admin, bob)
    resolve(api, admin, grave, "upheld")  # a retry
    assert api.get("/profile", headers=bob.headers).status_code == 200

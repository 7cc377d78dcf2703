"""Badges, the choice of pushes, and the events that only one person gets."""

import json

import msgspec
import pytest

from features.vocabulary import Decision
from serving.events.schemas import Event
from tests.support.api import serve
from tests.support.app_files import with_app_file
from tests.support.chat import Side, conversation, drained, expect, listening, receive
from tests.support.push import owner, settle
from tests.support.swiping import swipe, undo
from tests.support.waiting import eventually

CHOICES = "/profile/notifications"


def badges(api, person):
    return tuple(api.get("/badges", headers=person.headers).raise_for_status().json().values())


def test_badges_count_what_waits_and_clear_as_it_is_dealt_with(api, world):
    me, fan, passer = world.person(), world.person(), world.person()
    chatty, silent, gone = (Side(api, p := world.person(), world.match(me, p)) for _ in range(3))
    world.swipe(fan, me)
    world.swipe(passer, me, Decision.PASS)
    assert badges(api, me) == (0, 3, 1)
    for side in (chatty, chatty, gone):
        side.say()
    chatty.say("use moneygram")  # held
    assert badges(api, me) == (3, 1, 1)
    gone.request("POST", "/unmatch")
    Side(api, me, chatty.match).read(1)
    assert badges(api, me) == (1, 1, 1)
    assert Side(api, me, silent.match).entry()["is_new"]
    Side(api, me, silent.match).read(0)
    swipe(api, me, fan, "pass")
    assert badges(api, me) == (1, 0, 0)
    assert not Side(api, me, silent.match).entry()["is_new"] and silent.entry()["is_new"]


def test_a_push_carries_the_sum_and_shows_on_an_iphone_by_either_provider(api, world, providers):
    me = owner(api, world, "aa11", "f:1")
    world.swipe(world.person(), me)
    world.match(me, world.person())
    settle(world)
    apple, google = (push["body"] for push in sorted(providers.arrived, key=lambda p: p["token"]))
    assert (apple["aps"]["badge"], apple["aps"]["alert"]) == (2, {"loc-key": "push.match"})
    assert (google["apns"]["payload"]["aps"], google["data"]["badge"]) == (apple["aps"], "2")


def test_a_muted_type_is_not_pushed_but_reaches_the_socket(api, world, providers):
    me, other = owner(api, world, "aa11"), world.person()
    assert all(api.get(CHOICES, headers=me.headers).json().values())
    assert api.put(CHOICES, json={"mtach": False}, headers=me.headers).status_code == 422
    chosen = api.put(CHOICES, json={"match": False}, headers=me.headers).json()
    assert chosen == {"match": False, "message": True, "super_like": True}
    assert api.get(CHOICES, headers=me.headers).json() == chosen
    assert api.get("/profile/export", headers=me.headers).json()["notifications"] == chosen
    with listening(api, me) as socket:
        Side(api, other, world.match(me, other)).say()
        expect(socket, "match")
    settle(world)
    assert [push["body"]["type"] for push in providers.arrived] == ["message"]


def test_no_retry_is_sent_for_what_has_been_seen(api, world, providers):
    providers.down = True
    me, other = owner(api, world, "aa11"), world.person()
    match = world.match(me, other)
    for _ in range(2):
        Side(api, other, match).say()
    eventually(lambda: world.value("SELECT count(*) FROM pushes WHERE history <> '[]'") == 3)
    Side(api, me, match).read(1)
    providers.down = False
    world.db.execute("UPDATE pushes SET due_at = now()")
    settle(world)
    assert world.value("SELECT array_agg(seq) FROM pushes WHERE state = 'sent'") == [2]


@pytest.mark.parametrize("see_likes", [True, False])
def test_a_super_like_is_one_event_that_names_only_what_the_plan_shows(
    pushing, world, providers, see_likes
):
    plans = f"[plans.free]\nsee_likes = {json.dumps(see_likes)}"
    with serve(with_app_file(pushing, plans)) as api:
        me, fan = owner(api, world, "aa11", "f:1"), world.person()
        with listening(api, me) as socket:
            swipe(api, world.person(), me, "like")
            for _ in range(2):
                swipe(api, fan, me, "super").raise_for_status()
            frame = receive(socket)
        settle(world)
    assert (frame["type"], frame["user_id"]) == ("super_like", str(fan.id) if see_likes else None)
    assert [push["event_id"] for push in providers.arrived] == [frame["event_id"]] * 2
    assert str(fan.id) not in str(providers.arrived)


def test_a_super_like_that_is_no_longer_waiting_tells_nobody(pushing, world, providers):
    with serve(pushing, worker=False) as api:
        me = owner(api, world, "aa11")
        undoer, blocked, passed, leaver = fans = [world.person() for _ in range(4)]
        for fan in fans:
            swipe(api, fan, me, "super").raise_for_status()
        undo(api, undoer, me).raise_for_status()
        api.post(f"/users/{blocked.id}/block", headers=me.headers).raise_for_status()
        swipe(api, me, passed, "pass").raise_for_status()
        api.delete("/profile", headers=leaver.headers).raise_for_status()
        with listening(api, me) as socket, serve(pushing):
            eventually(lambda: drained(world))
            world.match(me, world.person())
            assert receive(socket)["type"] == "match"
            settle(world)
            for table in ("outbox", "pushes"):
                naming = f"SELECT count(*) FROM {table} WHERE sender = {leaver.id}"
                eventually(lambda naming=naming: not world.value(naming), 30)
    assert [push["body"]["type"] for push in providers.arrived] == ["match"]


def test_a_rejection_is_told_to_the_sender_alone(api, world):
    ann, bob = conversation(api, world)
    held = ann.say("use moneygram", "mine")
    eventually(lambda: drained(world))
    with listening(api, ann.person) as sender, listening(api, bob.person) as reader:
        path = f"/admin/held-messages/{ann.match}/{held['seq']}/reject"
        api.post(path, headers=world.admin_headers()).raise_for_status()
        event = msgspec.convert(frame := receive(sender), Event)
        ann.say()
        assert receive(reader)["type"] == "message"
    assert (frame["type"], event.seq, event.client_msg_id) == ("message_rejected", 1, "mine")

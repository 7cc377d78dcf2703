import json
from contextlib import ExitStack
from datetime import timedelta

import pytest
from websockets.exceptions import InvalidStatus

from infra.store import keys
from serving.auth import tokens
from serving.events import session
from serving.events.hub import SOCKETS_PER_PERSON
from serving.events.listener import Close
from tests.support.chat import (
    close_code,
    conversation,
    drained,
    expect,
    listening,
    open_socket,
    receive,
)
from tests.support.waiting import eventually


def typing(match):
    return json.dumps({"type": "typing", "match_id": str(match)})


def subscribers(redis, person):
    return redis.pubsub_numsub(keys.events(person.id))[0][1]


def test_a_socket_signed_in_by_header_listens_once_it_is_open(api, world):
    a, b = world.person(), world.person()
    with open_socket(api, additional_headers=a.headers) as socket:
        match = world.match(a, b)
        frame = expect(socket, "match")
    event = world.value("SELECT event_id::text FROM outbox WHERE recipient = %s", a.id)
    assert frame == {
        "type": "match",
        "event_id": event,
        "match_id": str(match),
        "user_id": str(b.id),
    }


def test_signing_in_is_required(api, world, monkeypatch):
    person, banned = world.person(), world.person(status="banned")
    for headers, status in [({"Authorization": "Bearer x"}, 401), (banned.headers, 403)]:
        with pytest.raises(InvalidStatus) as refusal, open_socket(api, additional_headers=headers):
            pass
        assert refusal.value.response.status_code == status
    hellos = dict.fromkeys(['{"token": "x"}', '{"token": "\\ud800"}', "[", b"\xff"], 4401)
    for hello, code in (hellos | {json.dumps({"token": banned.token}): 4403}).items():
        with open_socket(api) as socket:
            socket.send(hello)
            assert close_code(socket) == code
    monkeypatch.setattr(session, "SIGN_IN_SECONDS", 0.05)
    with open_socket(api, query=f"?token={person.token}") as socket:
        assert close_code(socket) == Close.unauthenticated


def test_sockets_close_on_expiry_ban_and_deletion(api, world, settings):
    expiring, banned, deleted, erased, staying = people = [world.person() for _ in range(5)]
    with ExitStack() as stack:
        sockets = [stack.enter_context(listening(api, person)) for person in people[1:]]
        token = tokens.issue(settings, expiring.subject, lifetime=timedelta(seconds=2))
        brief = stack.enter_context(open_socket(api))
        brief.send(json.dumps({"token": token}))
        world.value("SELECT set_status(%s, 'banned')", banned.id)
        world.value("SELECT set_status(%s, 'deleted')", deleted.id)
        world.db.execute("DELETE FROM profiles WHERE id = %s", [erased.id])
        assert [close_code(socket) for socket in (brief, *sockets[:3])] == [4401, 4403, 4404, 4404]
        world.match(staying, expiring)
        assert expect(sockets[3], "match")


def test_typing_reaches_only_the_other_person_of_an_active_match(api, world):
    a, b = conversation(api, world)
    closed = world.match(former := world.person(), b.person)
    world.value("SELECT close_match(%s, %s)", former.id, b.person.id)
    eventually(lambda: drained(world))
    with listening(api, b.person) as reader:
        with listening(api, former) as outsider:
            for frame in (typing(closed), typing(a.match), "not JSON"):
                outsider.send(frame)
            assert close_code(outsider) == Close.invalid_request
        a.say()
        assert receive(reader)["type"] == "message"
        with listening(api, a.person) as writer:
            writer.send(typing(a.match))
            assert expect(reader, "typing")["match_id"] == str(a.match)


def test_a_flood_of_frames_closes_the_socket(api, world, monkeypatch):
    monkeypatch.setattr(session, "FRAMES_PER_WINDOW", 5)
    monkeypatch.setattr(session, "WINDOW_SECONDS", 10**12)
    with listening(api, world.person()) as socket:
        for _ in range(6):
            socket.send("{}")
        assert close_code(socket) == Close.rate_limited


def test_a_message_queued_before_a_block_is_not_shown_after_it(api, world):
    a, b = conversation(api, world)
    eventually(lambda: drained(world))
    with listening(api, b.person) as socket:
        with world.db.transaction():
            world.value("SELECT send_message(%s, %s, '1', 'hi', NULL, NULL)", a.match, a.person.id)
            world.value("SELECT block(%s, %s)", b.person.id, a.person.id)
        eventually(lambda: drained(world))
        world.match(b.person, world.person())
        assert [receive(socket)["type"] for _ in range(2)] == ["unmatch", "match"]


def test_a_slow_reader_is_dropped_and_the_others_get_everything(api, world, redis):
    person = world.person()
    with (
        listening(api, person, max_queue=1, compression=None) as slow,
        listening(api, person, compression=None) as quick,
    ):
        for number in range(400):  # 24 MB, more than the kernel buffers
            frame = {"type": "message", "seq": number, "text": "x" * 60_000}
            redis.publish(keys.events(person.id), json.dumps(frame))
            assert receive(quick) == frame
        assert close_code(slow) in (Close.too_slow, None)  # None: it was too slow even for that


def test_devices_share_one_subscriber_and_the_oldest_makes_room(api, world, redis):
    person = world.person()
    with ExitStack() as stack:
        oldest, *others = (
            stack.enter_context(listening(api, person)) for _ in range(SOCKETS_PER_PERSON + 1)
        )
        stack.enter_context(listening(api, world.person()))
        assert close_code(oldest) == Close.replaced
        assert len(redis.client_list("pubsub")) == 1
        world.match(person, world.person())
        assert len({expect(socket, "match")["event_id"] for socket in others}) == 1
    eventually(lambda: subscribers(redis, person) == 0)

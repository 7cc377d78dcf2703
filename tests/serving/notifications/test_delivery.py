import socket
import time
from datetime import timedelta
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st
from psycopg.types.json import Jsonb

from serving.notifications import apns, pusher
from tests.support.api import serve
from tests.support.chat import Side, drained
from tests.support.push import apns_error, count, fcm_error, owner, register, settle
from tests.support.swiping import with_services
from tests.support.waiting import eventually

QUICK = timedelta(milliseconds=50)


def test_a_push_holds_an_event_id_and_a_type_and_nothing_personal(api, world, providers):
    reader, writer = owner(api, world, "aa11", "f:1"), owner(api, world, "bb22")
    match = world.match(reader, writer)
    Side(api, writer, match).say("my secret words")
    settle(world)
    Side(api, reader, match).read(1)
    settle(world)
    query = "SELECT event_id::text, type FROM outbox WHERE recipient = %s"
    events = world.db.execute(query, [reader.id]).fetchall()
    expected = [{"event_id": event, "type": kind} for event, kind in events]
    bodies = [(push["token"], push["body"]) for push in providers.arrived]
    assert [token for token, _ in bodies].count("bb22") == 1
    assert len(bodies) == 5
    for token, body in bodies:
        assert not any(word in str(body) for word in ("secret", "Person", str(match)))
        if token != "bb22":
            data = body.get("data", body)
            assert {k: v for k, v in data.items() if k not in ("aps", "badge")} in expected


def test_with_no_provider_nothing_is_queued(settings, world):
    with serve(settings) as api:
        world.match(owner(api, world, "aa11", "f:1"), world.person())
        eventually(lambda: drained(world))
    assert world.value("SELECT count(*) FROM pushes") == 0


def test_a_token_belongs_to_whoever_registered_it_last(api, world, providers):
    first, second = owner(api, world, "aa11"), owner(api, world, "AA11")
    assert api.delete("/devices/aa11", headers=first.headers).status_code == 204
    world.match(first, world.person())
    settle(world)
    assert providers.requests == []
    world.match(second, world.person())
    eventually(lambda: providers.arrived)
    assert api.delete("/devices/AA11", headers=second.headers).status_code == 204
    assert world.value("SELECT count(*) FROM devices") == 0


def test_devices_are_checked_and_bounded(api, world):
    person = owner(api, world, *(f"f:{number}" for number in range(22)))
    kept = world.value("SELECT array_agg(token) FROM devices")
    assert set(kept) == {f"f:{number}" for number in range(2, 22)}
    for token, platform in [("xyz", "apns"), ("a%00", "fcm"), ("a" * 1025, "fcm"), ("aa", "sms")]:
        reply = api.put(f"/devices/{token}", json={"platform": platform}, headers=person.headers)
        assert reply.status_code == 422


def test_a_retry_checks_the_match_and_the_owner_again(api, world, providers):
    providers.down = True
    blocker, seller, other = owner(api, world, "aa11"), owner(api, world, "bb22"), world.person()
    world.match(blocker, other)
    world.match(seller, other)
    eventually(lambda: world.value("SELECT count(*) FROM pushes WHERE history <> '[]'") == 2)
    assert world.value("SELECT min(due_at - now()) FROM pushes") > timedelta(minutes=14)
    world.value("SELECT block(%s, %s)", blocker.id, other.id)
    owner(api, world, "bb22")
    providers.down = False
    world.db.execute("UPDATE pushes SET due_at = now()")
    settle(world)
    assert (providers.arrived, count(world, "dropped")) == ([], 2)


def test_tokens_are_retired_only_for_the_right_reasons(api, world, providers):
    person = owner(api, world, "a1", "a2", "a3", "a4", "f:1", "f:2")
    now = int(time.time() * 1000)
    for token, answer in {
        "a1": apns_error(410, "Unregistered", timestamp=now + 1),
        "a2": apns_error(410, "Unregistered", timestamp=now - 3_600_000),  # registered since
        "a3": apns_error(403, "InvalidProviderToken"),
        "a4": apns_error(400, "BadDeviceToken"),
        "f:1": fcm_error(404, "NOT_FOUND", "UNREGISTERED"),
        "f:2": fcm_error(400, "INVALID_ARGUMENT", field="message.android.ttl"),
    }.items():
        providers.script[token].append(answer)
    world.match(person, world.person())
    settle(world)
    register(api, person, "a4")
    world.match(person, world.person())
    settle(world)
    assert sorted(push["token"] for push in providers.arrived) == ["a2", "a3", "a4", "f:2"]


@pytest.mark.settings(push_max_wait=QUICK, push_attempts=100)
def test_every_push_arrives_after_an_outage(api, world, providers):
    providers.down = True
    person = owner(api, world, "aa11", "f:1")
    for _ in range(5):
        world.match(person, world.person())
    eventually(lambda: world.value("SELECT count(*) FROM pushes WHERE attempts >= 2") == 10)
    assert len(api.get("/matches", headers=person.headers).json()["matches"]) == 5
    providers.down = False
    settle(world)
    assert len({(push["token"], push["event_id"]) for push in providers.arrived}) == 10
    assert len(providers.arrived) == count(world, "sent") == 10


@pytest.mark.settings(push_max_wait=QUICK, push_attempts=2)
def test_an_unreachable_provider_makes_dead_letters_that_can_be_replayed(pushing, world, providers):
    admin = world.admin_headers()
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        url = f"https://127.0.0.1:{refusing.getsockname()[1]}"
        with serve(pushing.model_copy(update={"apns_url": url, "fcm_url": url})) as api:
            person = owner(api, world, "aa11", "bb22", "f:1")
            world.match(person, world.person())
            settle(world)
    with serve(pushing) as api:
        first = api.get("/admin/dead-letters?limit=2", headers=admin).json()
        rest = api.get(f"/admin/dead-letters?cursor={first['next_cursor']}", headers=admin).json()
        letters = first["dead_letters"] + rest["dead_letters"]
        reasons = [[attempt["reason"] for attempt in letter["attempts"]] for letter in letters]
        assert reasons == [["ConnectError"] * 2] * 3
        one = f"/admin/dead-letters/{letters[0]['id']}/replay"
        assert api.post(one, headers=person.headers).status_code == 403
        assert [api.post(one, headers=admin).status_code for _ in range(2)] == [200, 404]
        assert api.post("/admin/dead-letters/replay", headers=admin).json() == {"replayed": 2}
        settle(world)
    assert [push["event_id"] for push in providers.arrived] == [letters[0]["event_id"]] * 3
    assert world.value("SELECT count(*) FROM audit_log") == 2


@pytest.mark.settings(push_max_wait=QUICK, push_attempts=100)
def test_a_push_with_no_answer_is_retried_under_the_same_id(pushing, world, providers, monkeypatch):
    async def silence(scope, receive, send):
        await receive()

    monkeypatch.setattr(apns, "SILENCE_SECONDS", 0.5)
    providers.script["aa11"].append(silence)
    with serve(pushing) as api:
        world.match(owner(api, world, "aa11"), world.person())
        settle(world)
    assert len(providers.requests) > 1
    assert {push["event_id"] for push in providers.requests} == {providers.arrived[0]["event_id"]}
    assert "Timeout" in world.value("SELECT history -> 0 ->> 'reason' FROM pushes")


def test_two_workers_send_each_event_once(api, pushing, world, providers):
    with serve(pushing):
        person = owner(api, world, *(f"a{number}" for number in range(10)))
        for _ in range(15):
            world.match(person, world.person())
        settle(world)
    sends = [(push["token"], push["event_id"]) for push in providers.requests]
    assert len(sends) == len(set(sends)) == 150


def test_a_crashed_workers_push_is_sent_again_under_the_same_id(pushing, world, providers):
    person = world.person()
    match = world.match(person, world.person())
    device = {"token": "aa11", "platform": "apns"}
    world.insert("devices", device | {"person": person.id, "environment": "sandbox"}, "token")
    event = world.value("SELECT gen_random_uuid()")
    push = {"event_id": event, "type": "message", "recipient": person.id, "match_id": match}
    world.insert("pushes", device | push, "id")
    world.db.execute("DELETE FROM outbox")
    claim = partial(pusher.PUSHES.claim, platform="apns")
    (crashed,) = with_services(pushing, claim)
    assert with_services(pushing, claim) == []
    world.db.execute("UPDATE pushes SET due_at = now()")  # its lease runs out
    with serve(pushing):
        settle(world)
    assert [push["event_id"] for push in providers.arrived] == [str(event)]
    late = {"id": crashed.id, "lease": str(crashed.due_at), "outcome": "retry", "wait": 1}
    world.db.execute(pusher.SQL["settle"], {"records": Jsonb([late])})
    assert count(world, "sent") == 1


@pytest.mark.settings(outbox_retention=QUICK)
def test_what_is_done_is_pruned_and_the_rest_stays(api, world, providers):
    providers.script["a1"].append(apns_error(400, "BadTopic"))
    providers.script["a2"].append(apns_error(503, "Shutdown"))
    world.match(owner(api, world, "a1", "a2", "a3"), world.person())
    eventually(lambda: world.value("SELECT count(*) FROM outbox") == 0)
    states = "SELECT array_agg(state ORDER BY state) FROM pushes"
    eventually(lambda: world.value(states) == ["dead", "pending"])


@given(st.integers(1, 100), st.floats(-1e9, 1e9), st.floats(1, 1e5))
def test_a_wait_obeys_the_provider_up_to_the_longest(attempts, asked, longest):
    wait = pusher.wait_after(attempts, asked, longest)
    assert min(longest, max(asked, 10 * 2 ** (attempts - 1))) <= wait <= longest

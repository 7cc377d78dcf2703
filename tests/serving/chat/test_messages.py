import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.chat import Side, conversation


def test_a_message_reaches_the_other_person(api, world):
    a, b = conversation(api, world)
    text = "<b>%s</b> '; -- 👩‍👩‍👧 \u202e"
    receipt = a.say(text, "first")
    assert receipt == {"seq": 1, "sent_at": receipt["sent_at"], "status": "delivered"}
    message = receipt | {"sender_id": str(a.person.id), "text": text, "client_msg_id": "first"}
    assert b.page() == a.page() == {"messages": [message], "next_cursor": None}
    assert (b.entry()["last_message"], b.entry()["unread"], a.entry()["unread"]) == (message, 1, 0)
    assert b.say("the same id from the other side", "first")["seq"] == 2


def test_only_the_two_people_of_an_active_match_get_in(api, world):
    a, b = conversation(api, world)
    a.say(client_msg_id="first")
    outsiders = [Side(api, world.person(), a.match), Side(api, a.person, a.match + 1)]
    for side in [*outsiders, a, b]:
        if side is a:
            world.value("SELECT block(%s, %s)", b.person.id, a.person.id)
        replies = [
            side.post(),
            side.post(client_msg_id="first"),
            side.request("GET"),
            side.request("GET", "/messages"),
            side.request("POST", "/read", json={"seq": 1}),
        ]
        assert {(each.status_code, each.json()["code"]) for each in replies} == {(404, "not_found")}
    for side in (a, b):
        assert api.get("/matches", headers=side.person.headers).json()["matches"] == []


def test_a_banned_sender_is_told_so(api, world):
    a, _ = conversation(api, world)
    world.value("SELECT set_status(%s, 'banned')", a.person.id)
    assert a.post().json()["code"] == "banned"


def test_a_message_that_waits_for_a_block_does_not_land_and_holds_up_no_other(api, world, stage):
    (a, b), (elsewhere, _) = conversation(api, world), conversation(api, world)
    block = stage.hold("SELECT block(%s, %s)", b.person.id, a.person.id)
    reply = stage.blocked(a.post)  # it sees an active match, and then meets the lock
    assert elsewhere.say()["seq"] == 1
    block.commit()
    assert reply.result().status_code == 404
    for rows in ("messages", "outbox WHERE type = 'message'"):
        assert world.value(f"SELECT array_agg(match_id) FROM {rows}") == [elsewhere.match]


def test_concurrent_sends_and_repeats_number_each_message_once(api, world):
    sides = conversation(api, world)
    sends = [(side, str(number)) for number in range(10) for side in sides for _ in range(3)]
    with ThreadPoolExecutor(6) as pool:
        receipts = list(pool.map(lambda send: send[0].say(client_msg_id=send[1]), sends))
    assert receipts[0::3] == receipts[1::3] == receipts[2::3]
    assert sorted(receipt["seq"] for receipt in receipts[::3]) == list(range(1, 21))
    assert [side.entry()["unread"] for side in sides] == [10, 10]
    assert world.value("SELECT count(*) FROM outbox WHERE type = 'message'") == 20


@pytest.mark.settings(messages_per_minute=1)
def test_a_message_retried_after_429_is_stored_once(api, world, redis):
    a, b = conversation(api, world)
    first = a.say("one", "1")
    refused = a.post("two", "2")
    assert (refused.status_code, int(refused.headers["Retry-After"]) > 0) == (429, True)
    assert a.say("a repeat costs nothing", "1") == first
    redis.flushall()  # the minute passes
    assert a.say("two", "2") == a.say("two", "2")
    assert b.texts() == ["one", "two"]


def test_paging_both_ways_visits_each_message_once(api, world):
    a, b = conversation(api, world)
    assert b.page() == {"messages": [], "next_cursor": None}
    for number in range(1, 10):
        a.say(str(number))

    @given(st.none() | st.integers(0, 11), st.none() | st.integers(0, 11), st.integers(2, 10))
    def check(after, before, limit):
        bounds = {k: v for k, v in {"after": after, "before": before}.items() if v is not None}
        pages = [b.page(limit=limit, **bounds)]
        while cursor := pages[-1]["next_cursor"]:
            pages.append(b.page(limit=limit, cursor=cursor))
        in_order = pages[::-1] if after is None else pages
        wanted = range((after or 0) + 1, 10 if before is None else min(before, 10))
        assert [message["seq"] for page in in_order for message in page["messages"]] == [*wanted]

    check()


def test_read_positions_only_rise_and_stop_at_the_last_message(api, world):
    a, b = conversation(api, world)
    for side in (a, a, b, a):
        side.say()
    since = api.get("/matches", headers=a.person.headers).json()["since"]
    assert b.read(1) == {"read_seq": 1, "unread": 2}
    assert b.read(3) == b.read(2) == {"read_seq": 3, "unread": 1}
    assert b.read(999) == {"read_seq": 4, "unread": 0}
    changes = api.get("/matches", params={"since": since}, headers=a.person.headers).json()
    assert [match["their_read_seq"] for match in changes["matches"]] == [4]
    a.say()
    assert b.entry()["unread"] == 1


def test_text_is_checked(api, world):
    a, b = conversation(api, world)
    headers = a.person.headers | {"Content-Type": "application/json"}
    bad = ["", " \n", "a\0", "\ud800", "x" * 4001, 5, None]
    bodies = [{"text": text, "client_msg_id": "1"} for text in bad]
    bodies += [{"text": "hi", "client_msg_id": name} for name in ("", "\0", "x" * 129)]
    for body in bodies:
        reply = api.post(f"/matches/{a.match}/messages", content=json.dumps(body), headers=headers)
        assert reply.status_code == 422, body
    assert a.request("POST", "/read", json={"seq": 2**31}).status_code == 422
    a.say("💘" * 4000, "💘" * 128)
    assert b.texts() == ["💘" * 4000]

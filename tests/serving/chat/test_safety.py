import asyncio

import pytest
from hypothesis import given
from hypothesis import strategies as st

from infra.settings import Settings
from serving.chat.policy import Draft, Verdict, default_policy, fingerprint
from tests.support.api import serve
from tests.support.chat import Side, conversation, expect, listening
from tests.support.profiles import sign_up

SUSPECT = "Pay me by Western Union"


def review(api, world, side, seq, action):
    url = f"/admin/held-messages/{side.match}/{seq}/{action}"
    return api.post(url, headers=world.admin_headers())


def held(api, world, **params):
    return api.get("/admin/held-messages", params=params, headers=world.admin_headers()).json()


def test_a_held_message_shows_only_to_its_sender_until_it_is_released(api, world):
    a, b = conversation(api, world)
    b.read(0)  # so that the match is no longer new
    before = api.get("/matches", headers=b.person.headers).json()
    with listening(api, b.person) as socket:
        assert a.say(SUSPECT, "1")["status"] == a.entry()["last_message"]["status"] == "held"
        assert (a.texts(), b.texts(), b.read(99)["read_seq"]) == ([SUSPECT], [], 0)
        assert api.get("/matches", headers=b.person.headers).json() == before
        passed = a.say("later")["seq"]
        assert expect(socket, "message")["text"] == "later"
        assert b.read(passed)["unread"] == 0

        released = review(api, world, a, 1, "release").json()
        assert expect(socket, "message")["text"] == SUSPECT
    assert (b.texts(after=passed), b.entry()["unread"]) == ([SUSPECT], 1)
    assert a.texts() == ["later", SUSPECT]
    assert a.say(SUSPECT, "1") == released
    assert review(api, world, a, 1, "release").status_code == 404
    assert world.value("SELECT array_agg(action) FROM audit_log") == ["release_message"]


def test_the_queue_pages_and_a_rejected_message_is_never_delivered(api, world):
    a, b = conversation(api, world)
    a.say(SUSPECT)
    a.say(SUSPECT)
    first = held(api, world, limit=1)
    queue = first["messages"] + held(api, world, cursor=first["next_cursor"])["messages"]
    assert [(message["seq"], message["reason"]) for message in queue] == [(1, "term"), (2, "term")]
    assert api.get("/admin/held-messages", headers=a.person.headers).status_code == 403

    review(api, world, a, 1, "reject")
    assert [message["status"] for message in a.page()["messages"]] == ["rejected", "held"]
    assert b.texts() == []
    b.request("POST", "/unmatch")
    assert review(api, world, a, 2, "release").json()["status"] == "rejected"
    assert held(api, world)["messages"] == []
    assert world.value("SELECT count(*) FROM outbox WHERE type = 'message'") == 0


@pytest.mark.settings(chat_reject_terms=["forbidden"])
def test_a_rejected_text_is_not_stored(api, world):
    a, _ = conversation(api, world)
    reply = a.post("This is FORBIDDEN.")
    assert (reply.status_code, reply.json()["code"], a.texts()) == (422, "message_rejected", [])


def test_one_long_text_to_many_matches_is_held_but_a_greeting_is_not(api, world):
    sender = world.person()
    sides = [Side(api, sender, world.match(sender, world.person())) for _ in range(11)]
    assert {side.say("Hi! How has your week been so far?")["status"] for side in sides} == {
        "delivered"
    }
    pitch = "Come and see my private photos at www.example.com"
    statuses = [side.say(f"{pitch} {7**number}")["status"] for number, side in enumerate(sides)]
    assert statuses == ["delivered"] * 10 + ["held"]


def test_reports_hold_messages_if_upheld_or_by_former_matches(api, world):
    a, _ = conversation(api, world)

    def report(*, matched):
        reporter = world.person()
        if matched:
            world.match(reporter, a.person)
        api.post(f"/users/{a.person.id}/report", json={"reason": "x"}, headers=reporter.headers)
        return a.say()["status"]

    assert [report(matched=False) for _ in range(3)] == ["delivered"] * 3
    assert [report(matched=True) for _ in range(3)] == ["delivered", "delivered", "held"]
    world.db.execute("UPDATE reports SET resolution = 'dismissed' WHERE matched")
    assert a.say()["status"] == "delivered"
    world.db.execute("UPDATE reports SET resolution = 'upheld' WHERE NOT matched")
    assert a.say()["status"] == "held"

    api.delete("/profile", headers=a.person.headers)
    again = sign_up(api, world.settings, a.person.subject)
    assert Side(api, again, world.match(again, world.person())).say()["status"] == "held"


def test_an_operators_policy_decides_and_its_failure_holds(settings, world, monkeypatch, caplog):
    async def policy(draft, settings):
        if draft.text == "raises":
            raise ValueError(draft.text)
        if draft.text == "hangs":
            await asyncio.Event().wait()
        return "yes" if draft.text == "nonsense" else Verdict("deliver")

    monkeypatch.setattr("serving.chat.policy.POLICY_SECONDS", 0.05)
    with serve(settings.model_copy(update={"chat_policy": policy})) as api:
        a, b = conversation(api, world)
        assert {a.say(text)["status"] for text in ("raises", "hangs", "nonsense")} == {"held"}
        a.say(SUSPECT)
        assert b.texts() == [SUSPECT]
    assert "ValueError" in caplog.text and "raises" not in caplog.text


def test_a_policy_is_named_by_its_import_path():
    assert Settings(chat_policy="serving.chat.policy:default_policy").chat_policy is default_policy


def outcome(text, *terms):
    settings = Settings.model_construct(chat_hold_terms=terms)
    return asyncio.run(default_policy(Draft(1, 2, text, 0, 0), settings)).outcome


@pytest.mark.parametrize(
    ("term", "text", "expected"),
    [
        ("cash app", "My CASH-APP!", "hold"),
        ("cash", "c\u200ba\u0301\uff53h", "hold"),
        ("cash", "a cashmere scarf", "deliver"),
        ("деньги", "Пришли ДЕНЬГИ", "hold"),
        ("转账", "请给我转账吧", "hold"),
        ("💸", "send💸now", "hold"),
        (".*", "hello", "deliver"),
    ],
)
def test_terms_match_whole_words_through_disguises(term, text, expected):
    assert outcome(text, term) == expected


@given(st.text(), st.text())
def test_a_term_is_found_whatever_stands_around_it(before, after):
    assert outcome(f"{before} Wire Money {after}", "wire money") == "hold"


@given(st.text("abc déß", min_size=60))
def test_copies_share_a_fingerprint(text):
    assert fingerprint(text) == fingerprint(f" {text.upper().replace(' ', ', ')}!")

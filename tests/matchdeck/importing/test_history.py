"""Matches, messages, blocks and bans, where they meet what is stored already."""

from dataclasses import replace

import hypothesis
import pytest
from hypothesis import given
from hypothesis import strategies as st

from infra.errors import MatchdeckError
from matchdeck.importing import messages
from tests.support.files import import_file, write

HEADERS = {
    "matches": "one,other,matched_at,closed_at",
    "messages": "sender,recipient,text,sent_at",
    "blocks": "blocker,blocked",
    "bans": "subject",
    "vectors": "subject,vector",
}
TEXTS = "SELECT text FROM messages ORDER BY match_id, seq"


@pytest.fixture
def people(world):
    return [world.person(subject=subject) for subject in "abc"]


@pytest.fixture
def load(db, settings, tmp_path, people):
    def load(name, *lines):
        path = write(tmp_path, "\n".join([HEADERS[name], *lines]))
        return import_file(db, settings, name, path).rows

    return load


@pytest.mark.parametrize(
    ("name", "line", "cause"),
    [
        ("matches", "a,b,2024-02-01,2024-01-01", "closed_at is before matched_at"),
        ("matches", "a,a,2024-02-01", "other is the one"),
        ("messages", "a,zed,Hi,2024-01-01", "recipient has no profile"),
        ("messages", "a,b,\u200b,2024-01-01", "text has nothing to see"),
        ("messages", f"a,b,{'x' * 4001},2024-01-01", "text is longer than 4000"),
        ("blocks", "a,zed", "blocked has no profile"),
        ("vectors", "a,1|2\nb,1|2|3", "line 3: vector must have 2 numbers"),
        ("vectors", "a,1|2\na,1|3", "line 3: subject came earlier"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_rows(load, name, line, cause):
    with pytest.raises(MatchdeckError, match=cause):
        load(name, line)


def test_the_latest_word_on_a_pair_stands_but_nothing_opens_a_closed_match(load, world):
    rows = load("matches", "a,b,2024-01-01,2024-01-05", "b,a,2024-02-01", "a,c,2024-01-01")
    assert rows == {"added": 2, "left out for a later row of the same pair": 1}
    assert load("matches", "a,b,2024-02-01", "c,a,2024-01-01,2024-03-01") == {
        "unchanged": 1,
        "updated": 1,
    }
    assert load("matches", "a,c,2024-01-01") == {"closed by a block, a ban or an unmatch": 1}
    assert world.value("SELECT count(other) FROM inbox") == 2


def test_what_was_lifted_here_is_not_imposed_again(load, api, world, people):
    a, b, c = people
    assert load("blocks", "a,b") == load("bans", "c") == {"added": 1}
    assert api.delete(f"/users/{b.id}/block", headers=a.headers).is_success
    assert api.delete(f"/admin/users/{c.id}/ban", headers=world.admin_headers()).is_success
    assert load("blocks", "a,b") == load("bans", "c") == {"left out as lifted here since": 1}


def test_rows_about_those_who_are_gone_are_left_out_but_a_block_on_one_holds(load, world):
    world.db.execute("INSERT INTO erased_subjects VALUES (subject_hash('left'))")
    load("bans", "thrown out")
    both = {"left out as erased": 1, "left out as banned": 1}
    assert load("matches", "a,left,2024-01-01", "a,thrown out,2024-01-01") == both
    assert load("messages", "left,a,Hi,2024-01-01", "a,thrown out,Hi,2024-01-01") == both
    assert load("blocks", "a,left", "left,b") == {"added": 1, "left out as erased": 1}
    back = world.person(subject="left")
    assert world.value("SELECT count(*) FROM separated WHERE person = %s", back.id) == 1


def test_messages_alone_make_no_match(load, api, people):
    assert load("messages", "a,b,Hi,2024-01-01") == {messages.WAITING: 1}
    assert api.get("/matches", headers=people[0].headers).json()["matches"] == []


def test_history_leaves_a_live_conversation_as_it_was(load, api, world, people):
    a, b, _ = people
    path = f"/matches/{world.match(a, b)}"
    api.post(f"{path}/messages", json={"text": "Live", "client_msg_id": "1"}, headers=a.headers)
    load("messages", "a,b,Old,2024-01-01", "b,a,Older,2023-01-01")
    assert [text for (text,) in world.db.execute(TEXTS)] == ["Live", "Older", "Old"]
    assert [api.get(path, headers=p.headers).json()["unread"] for p in (a, b)] == [0, 1]
    assert api.post(f"{path}/read", json={"seq": 3}, headers=b.headers).json()["unread"] == 0
    reply = {"text": "Next", "client_msg_id": "2"}
    assert api.post(f"{path}/messages", json=reply, headers=b.headers).json()["seq"] == 4


message = st.tuples(st.permutations("abc"), st.sampled_from(["ha", "NULL"]), st.integers(1, 4))


@hypothesis.settings(max_examples=15)
@given(said=st.lists(message, max_size=20), rehearsed=st.sets(st.integers(0, 19)))
def test_a_fuller_file_adds_each_missing_message_in_its_place(
    load, db, monkeypatch, said, rehearsed
):
    monkeypatch.setattr(messages, "KIND", replace(messages.KIND, rows_per_transaction=4))
    db.execute("DELETE FROM messages; DELETE FROM pairs")
    lines = [f"{p[0]},{p[1]},{text},2024-01-0{day}" for p, text, day in said]
    early = [line for place, line in enumerate(lines) if place in rehearsed]
    load("messages", *early)
    assert load("messages", *lines)["unchanged"] == len(early)
    conversations = db.execute(
        "SELECT array_agg(seq ORDER BY sent_at, seq), last_seq FROM messages"
        " JOIN pairs USING (match_id) GROUP BY match_id, last_seq"
    ).fetchall()
    assert all(seqs == list(range(1, last + 1)) for seqs, last in conversations)
    assert sorted(text for (text,) in db.execute(TEXTS)) == sorted(text for _, text, _ in said)

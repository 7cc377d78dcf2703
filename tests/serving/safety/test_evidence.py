"""Nothing that a reported person can do beforehand leaves the report without its evidence."""

from datetime import timedelta

import pytest

from infra.store import photos
from serving.privacy import retention
from tests.support import traces
from tests.support.chat import conversation
from tests.support.photos import fetch, upload
from tests.support.profiles import PROFILE, sign_up
from tests.support.safety import come_back, leave, report, reports_about
from tests.support.swiping import swipe, undo

FLOOD = """
    WITH pair AS (
        UPDATE pairs SET last_seq = last_seq + 2000 WHERE match_id = %(match)s RETURNING last_seq)
    INSERT INTO messages (match_id, seq, sender, client_msg_id, text, status)
    SELECT %(match)s, n, %(sender)s, n::text, 'flood ' || n, 'delivered'
    FROM pair, generate_series(last_seq - 1999, last_seq) n
"""


def evidence(api, admin, reporter, reported):
    report(api, reporter, reported).raise_for_status()
    return reports_about(api, admin, reported)[-1]["evidence"]


def delete_loose_photos(world):
    photos.delete_loose(world.db, photos.open_store(world.settings))


@pytest.mark.parametrize("is_deleted", [False, True])
def test_a_flood_does_not_push_a_threat_out(api, world, admin, is_deleted):
    her, him = conversation(api, world)
    threats = ["at the start", "after her reply", "moneygram", "the last she read", "at the end"]
    for threat in threats:
        if threat != "at the start":
            world.db.execute(FLOOD, {"match": him.match, "sender": him.person.id})
        if threat == "after her reply":
            her.say("stop")
        seq = him.say(threat)["seq"]
        if threat == "the last she read":
            her.read(seq)
    if is_deleted:
        leave(api, world, him.person, erased=True)

    quoted = [m["text"] for m in evidence(api, admin, her.person, him.person)["messages"]]
    assert [text for text in quoted if text in threats] == threats
    assert len(quoted) <= 1200


def test_a_report_of_the_new_account_quotes_the_old_one(api, world, admin):
    her, him = conversation(api, world)
    him.say("a threat")
    new = come_back(api, world, him.person, erased=True)
    assert [m["text"] for m in evidence(api, admin, her.person, new)["messages"]] == ["a threat"]


@pytest.mark.parametrize("is_deleted", [False, True])
def test_the_card_that_went_with_a_super_like_outlasts_an_edit(api, world, admin, is_deleted):
    ada, eve = world.person(), world.person()
    bob = sign_up(api, world.settings, "bob", bio="abuse")
    photo = upload(api, bob).json()["photo_id"]
    swipe(api, bob, ada, "super")
    api.delete(f"/profile/photos/{photo}", headers=bob.headers).raise_for_status()
    api.put("/profile", json=PROFILE | {"bio": "kind"}, headers=bob.headers).raise_for_status()
    undo(api, bob, ada)
    swipe(api, bob, ada, "super")
    if is_deleted:
        leave(api, world, bob, erased=True)
    delete_loose_photos(world)

    hers = evidence(api, admin, ada, bob)
    assert [card["bio"] for card in hers["sent_cards"]] == ["abuse", "kind"]
    assert hers["photos"] == evidence(api, admin, eve, bob)["sent_cards"] == []
    retention.prune(world.db, world.settings.model_copy(update={"deleted_retention": timedelta(0)}))
    delete_loose_photos(world)
    assert traces.in_postgres(world.db, [b"abuse"]) == {"reports"}
    assert fetch(api, hers["sent_cards"][0]["photos"][0]["url"]).status_code == 200


def test_a_sent_card_is_in_its_senders_export_and_goes_with_its_recipient(api, world):
    ada, bob = world.person(), world.person(bio="hello")
    swipe(api, bob, ada, "super")
    account = api.get("/profile/export", headers=bob.headers).json()["account"]
    assert [card["bio"] for card in account["sent_cards"]] == ["hello"]
    leave(api, world, ada, erased=True)
    assert world.value("SELECT count(*) FROM sent_cards") == 0

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import h3

from features.vocabulary import Decision
from infra.store import keys
from infra.store.cursor import open_window
from serving.auth import tokens
from serving.privacy import retention
from serving.privacy.export import Export
from tests.support import traces
from tests.support.api import bearer, problem, serve
from tests.support.chat import Side
from tests.support.life import DEVICE, PRIVATE, live_fully
from tests.support.profiles import sign_up
from tests.support.waiting import eventually


def export(api, person):
    return api.get("/profile/export", headers=person.headers).json()


def test_an_export_holds_all_that_a_person_did(api, world):
    zelda, friend = live_fully(api, world)
    data = export(api, zelda)

    parsed = Export.model_validate(data, extra="forbid")
    assert [name for name, part in data.items() if not part] == []
    assert (parsed.profile.bio, len(parsed.profile.photos)) == (PRIVATE["bio"], 1)
    assert [swipe.decision for swipe in parsed.swipes] == ["like", "pass"]
    assert [match["user_id"] for match in data["matches"]] == [str(friend.id)]
    assert [message.text for message in parsed.messages] == [PRIVATE["message"]]
    area = world.value("SELECT area FROM profiles WHERE id = %s", zelda.id)
    first = parsed.active_days[0]
    assert (first.day, first.area) == (parsed.account.created_at.date(), h3.int_to_str(area))


def test_an_export_pages_through_every_conversation_and_is_in_order(api, world, monkeypatch):
    monkeypatch.setattr("serving.privacy.export.MESSAGES_PER_PAGE", 2)
    ada, others = world.person(), [world.person() for _ in range(4)]
    matches = [world.match(ada, other) for other in others]
    Side(api, others[0], matches[0]).say("not hers")
    for number in range(9):
        Side(api, ada, matches[number % 3]).say(str(number))
    assert "".join(message["text"] for message in export(api, ada)["messages"]) == "012345678"


def test_an_export_is_the_same_whatever_strangers_did(api, world):
    ada, bob, eve = world.person(), world.person(), world.person()
    world.swipe(ada, bob)
    before = export(api, ada)
    world.swipe(bob, ada, Decision.PASS)
    world.swipe(eve, ada)
    for other in (bob, eve):
        filed = api.post(f"/users/{ada.id}/report", json={"reason": "x"}, headers=other.headers)
        assert filed.status_code == 201
    assert export(api, ada) == before


def test_deletion_hides_and_blanks_a_person_before_any_worker_runs(settings, world):
    with serve(settings, worker=False) as api:
        zelda, friend = live_fully(api, world)
        assert api.delete("/profile", headers=zelda.headers).status_code == 204
        assert problem(api.get("/matches", headers=zelda.headers)) == (404, "no_profile")
        assert api.get("/matches", headers=friend.headers).json()["matches"] == []
    told = [PRIVATE[name].encode() for name in ("subject", "name", "bio")]
    assert traces.in_postgres(world.db, told) == {"deleted_accounts"}
    assert traces.in_postgres(world.db, [told[0], b"1995-06-15"]) == set()


def test_the_worker_erases_all_but_what_takes_a_scan(api, settings, world, redis):
    open_window(world.db, "ingest swipes new")  # with a lake, the rest is for `maintain`
    zelda, friend = live_fully(api, world)
    since = api.get("/matches", headers=friend.headers).json()["since"]
    redis.set(keys.deck(zelda.id), b"cards")
    api.delete("/profile", headers=zelda.headers)
    eventually(lambda: world.value("SELECT swept_at FROM erasures"))
    assert traces.in_postgres(world.db, [PRIVATE["message"].encode()]) == {"kept_messages"}
    assert not traces.in_postgres(world.db, [b"a reply"])
    assert list(settings.home.glob("photos/**/*.jpg"))

    eventually(lambda: world.value("SELECT due_at = 'infinity' FROM loose_photos"))
    retention.prune(world.db, settings.model_copy(update={"deleted_retention": timedelta(0)}))
    eventually(lambda: not list(settings.home.glob("photos/**/*.jpg")))
    assert traces.in_postgres(world.db, traces.forms(zelda.id)) == {
        "profiles",
        "erasures",
        "swipes",
    }
    assert world.value("SELECT array_agg(decision) FROM swipes") == [Decision.PASS]
    assert not traces.in_postgres(world.db, [text.encode() for text in (*PRIVATE.values(), DEVICE)])
    assert not redis.exists(keys.deck(zelda.id))
    changes = api.get("/matches", params={"since": since}, headers=friend.headers).json()
    assert len(changes["closed"]) == 1


def test_a_deleted_subject_signs_up_as_a_new_person(api, settings, world):
    old, bob = sign_up(api, settings, "ada"), world.person()
    world.match(old, bob)
    phone = bearer(tokens.issue(settings, "ada", lifetime=timedelta(hours=1)))
    like = {"target_id": str(bob.id), "decision": "like"}
    assert api.post("/swipes", json=like, headers=phone).json()["matched"]
    api.delete("/profile", headers=old.headers)
    new = sign_up(api, settings, "ada", birth_date="1990-01-01")
    eventually(lambda: world.value("SELECT swept_at FROM erasures"))

    data = export(api, new)
    assert int(data["profile"]["user_id"]) != old.id
    assert data["swipes"] == data["matches"] == []
    assert not api.post("/swipes", json=like, headers=phone).json()["matched"]
    assert world.value("SELECT swiper FROM swipes") == new.id


def test_people_who_are_all_matched_can_delete_at_once(api, world):
    people = [world.person() for _ in range(6)]
    for place, person in enumerate(people):
        for other in people[:place]:
            world.match(person, other)
    with ThreadPoolExecutor(len(people)) as pool:
        replies = list(pool.map(lambda p: api.delete("/profile", headers=p.headers), people))
    assert [reply.status_code for reply in replies] == [204] * len(people)

"""What goes on a profile passes the policy first, and moderators can take it off again."""

import pytest

from serving.chat.policy import Verdict
from tests.support import decks, traces
from tests.support.api import problem, read_all
from tests.support.chat import Side
from tests.support.photos import upload
from tests.support.profiles import PROFILE, sign_up
from tests.support.safety import leave, report

SCAM = "Pay me by Western Union"


def edit(api, person, **fields):
    return api.put("/profile", json=PROFILE | fields, headers=person.headers)


def card(api, viewer):
    (only,) = decks.read(api, viewer)["cards"]
    return only


def queue(api, admin):
    return read_all(api, "/admin/queue", "cases", admin)


def review(api, admin, case, verdict):
    path = f"/admin/held-content/{case['content']['content_id']}/{verdict}"
    return api.post(path, headers=admin).status_code


async def hold_photos(content, settings):
    if content.text == "crash":
        raise RuntimeError
    is_photo = content.jpeg.startswith(b"\xff\xd8")
    return Verdict("hold", "nudity") if is_photo else Verdict("deliver")


def test_a_held_text_is_seen_by_its_owner_alone_until_it_is_released(api, settings, world, admin):
    bob, ada = sign_up(api, settings, "bob", name="Moneygram", bio="hello"), world.person()
    own = edit(api, bob, name="Moneygram", bio=SCAM).json()
    assert (own["bio"], sorted(own["held"])) == (SCAM, ["bio", "name"])
    assert (card(api, ada)["name"], card(api, ada)["bio"]) == ("…", "hello")

    name, bio = queue(api, admin)
    edit(api, bob, name="Moneygram", bio=f"{SCAM}, now")
    assert review(api, admin, bio, "release") == 404  # the moderator has not read this one
    assert review(api, admin, name, "reject") == review(api, admin, queue(api, admin)[0], "release")
    assert edit(api, bob, name="Bob", bio=f"{SCAM}, now").json()["held"] == []
    assert (card(api, ada)["name"], card(api, ada)["bio"]) == ("Bob", f"{SCAM}, now")


@pytest.mark.settings(chat_reject_terms=("slur",))
def test_a_rejected_text_saves_nothing(api, settings):
    bob = sign_up(api, settings, "bob", bio="hello")
    for fields in ({"bio": "a SLUR"}, {"name": "Slur"}, {"interests": ["western union"]}):
        assert problem(edit(api, bob, **fields)) == (422, "content_rejected")
    assert api.get("/profile", headers=bob.headers).json()["bio"] == "hello"


def test_a_removed_bio_or_photo_goes_and_sending_the_bio_again_holds_it(
    api, settings, world, admin
):
    bob, ada = sign_up(api, settings, "bob", bio="Nasty words"), world.person()
    photo = upload(api, bob).json()["photo_id"]
    for part in ("bio", f"photos/{photo}"):
        assert api.delete(f"/admin/users/{bob.id}/{part}", headers=admin).status_code == 204
    assert edit(api, bob, bio="nasty  words!").json()["held"] == ["bio"]
    assert (card(api, ada)["bio"], card(api, ada)["photos"]) == ("", [])

    edit(api, bob, bio="kind words")
    assert (card(api, ada)["bio"], queue(api, admin)) == ("kind words", [])
    log = api.get("/admin/audit", headers=admin).json()["entries"]
    assert [entry["action"] for entry in log] == ["remove_photo", "remove_bio"]


@pytest.mark.settings(profile_policy=hold_photos)
def test_the_operators_hook_holds_photos_and_one_that_fails_holds_too(api, settings, world, admin):
    bob, ada = sign_up(api, settings, "bob", bio="crash"), world.person()
    photos = [upload(api, bob).json()["photo_id"] for _ in range(9)]
    assert problem(upload(api, bob)) == (409, "too_many_photos")
    assert (card(api, ada)["bio"], card(api, ada)["photos"]) == ("", [])

    bio, first, second, *_ = queue(api, admin)
    assert (bio["reason"], first["reason"]) == ("policy_failed", "nudity")
    review(api, admin, first, "release")
    review(api, admin, second, "reject")
    api.delete(f"/profile/photos/{photos[2]}", headers=bob.headers).raise_for_status()
    assert [photo["photo_id"] for photo in card(api, ada)["photos"]] == photos[:1]
    own = api.get("/profile", headers=bob.headers).json()
    assert [photo["photo_id"] for photo in own["held_photos"]] == photos[3:]

    leave(api, world, bob)
    assert (queue(api, admin), traces.in_postgres(world.db, [b"crash"])) == ([], set())
    assert set(world.value("SELECT array_agg(photo_id) FROM loose_photos")) == set(photos)


def test_the_queue_has_the_grave_first_and_then_the_oldest(api, settings, world, admin):
    ada, bob = world.person(), world.person()
    for turn in range(3):
        Side(api, ada, world.match(ada, world.person())).say(SCAM)
        report(api, world.person(), bob, {"reason": f"spam {turn}"})
        sign_up(api, settings, f"scammer {turn}", bio=SCAM)
        report(api, world.person(), bob, {"reason": "underage"})
    cases = queue(api, admin)
    assert [case["grave"] for case in cases] == [True] * 3 + [False] * 9
    assert [case["kind"] for case in cases[3:]] == ["message", "report", "content"] * 3
    assert [case["since"] for case in cases[:3]] == sorted({case["since"] for case in cases[:3]})

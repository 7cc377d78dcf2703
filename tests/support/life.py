"""A person who has used every part of the product."""

from features.vocabulary import Decision
from tests.support.chat import Side
from tests.support.photos import upload
from tests.support.profiles import sign_up

# Nobody else's data holds these.
PRIVATE = {"subject": "zelda-sub", "name": "Zelda", "bio": "xylophones", "message": "quokka"}
DEVICE = "ab" * 32


def live_fully(api, world):
    """Returns the person, and the one they matched."""
    fields = {"name": PRIVATE["name"], "bio": PRIVATE["bio"]}
    zelda = sign_up(api, world.settings, PRIVATE["subject"], **fields)
    friend, fan, critic, bore, pest, hater = (world.person() for _ in range(6))
    match = world.match(zelda, friend)
    world.swipe(fan, zelda)
    world.swipe(critic, zelda, Decision.PASS)
    world.swipe(zelda, bore, Decision.PASS)
    world.insert("person_features", {"id": zelda.id}, returning="id")
    for reply in (
        upload(api, zelda),
        Side(api, zelda, match).post(PRIVATE["message"]),
        Side(api, friend, match).post("a reply"),
        api.put("/profile/notifications", json={"match": False}, headers=zelda.headers),
        api.put(f"/devices/{DEVICE}", json={"platform": "apns"}, headers=zelda.headers),
        api.post(f"/users/{pest.id}/report", json={"reason": "spam"}, headers=zelda.headers),
        api.post(f"/users/{zelda.id}/block", headers=hater.headers),
        api.put(
            f"/admin/users/{zelda.id}/plan", json={"plan": "free"}, headers=world.admin_headers()
        ),
        api.post(f"/admin/users/{zelda.id}/boost", json={}, headers=world.admin_headers()),
    ):
        reply.raise_for_status()
    return zelda, friend

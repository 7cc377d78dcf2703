"""Signing up through the API."""

from serving.auth import tokens
from tests.support.api import bearer
from tests.support.world import PARIS, Person, born

PREFERENCES = {
    "interested_in": ["woman", "man"],
    "age_min": 18,
    "age_max": 99,
    "max_distance_km": 50,
}
PROFILE = {
    "name": "Ada",
    "birth_date": "1995-06-15",
    "gender": "woman",
    "location": {"lat": PARIS[0], "lon": PARIS[1]},
    "preferences": PREFERENCES,
}
MINOR = PROFILE | {"birth_date": born(17).isoformat()}


def sign_up(api, settings, subject, **fields):
    token = tokens.issue(settings, subject)
    reply = api.put("/profile", json=PROFILE | fields, headers=bearer(token))
    assert reply.status_code == 200, reply.text
    return Person(int(reply.json()["user_id"]), subject, token)

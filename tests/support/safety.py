"""Blocking, reporting, leaving and coming back, and what an admin does about it."""

from serving.privacy import erasure
from tests.support.profiles import sign_up

SPAM = {"reason": "spam"}
SIGN_UP = """
    INSERT INTO profiles (subject, name, birth_date, gender, interested_in, age_min, age_max,
        max_distance_km, cell, area, lat, lon, imported_revision)
    VALUES (%s, 'New', '1990-01-01', 1, 7, 18, 99, 50, 0, 0, 0, 0, 1) RETURNING id
"""


def block(api, actor, other):
    return api.post(f"/users/{other.id}/block", headers=actor.headers)


def unblock(api, actor, other):
    return api.delete(f"/users/{other.id}/block", headers=actor.headers)


def report(api, actor, other, complaint=SPAM):
    return api.post(f"/users/{other.id}/report", json=complaint, headers=actor.headers)


def block_list(api, person):
    blocks = api.get("/blocks", headers=person.headers).json()["blocks"]
    return [(int(entry["user_id"]), entry["name"]) for entry in blocks]


def blocked_by(api, person):
    return [user_id for user_id, _ in block_list(api, person)]


def pause(api, person):
    api.put("/profile/visibility", json={"paused": True}, headers=person.headers).raise_for_status()


def leave(api, world, person, *, erased=False):
    """Delete an account, and perhaps finish its erasure."""
    api.delete("/profile", headers=person.headers).raise_for_status()
    if erased:
        done = erasure.Pending([person.id], 0, older_transactions=set())
        erasure.clean_postgres(world.db, world.settings, done)
        erasure.strike_off(world.db, done)


def come_back(api, world, person, *, erased=False, **fields):
    """Delete an account, and make a new one with the same login."""
    leave(api, world, person, erased=erased)
    return sign_up(api, world.settings, person.subject, **fields)


def ban(api, admin, person):
    api.post(f"/admin/users/{person.id}/ban", json=SPAM, headers=admin).raise_for_status()


def unban(api, admin, person):
    api.delete(f"/admin/users/{person.id}/ban", headers=admin).raise_for_status()


def suspend(api, admin, person):
    api.post(f"/admin/users/{person.id}/suspension", json=SPAM, headers=admin).raise_for_status()


def unsuspend(api, admin, person):
    api.delete(f"/admin/users/{person.id}/suspension", headers=admin).raise_for_status()


def resolve(api, admin, filed, resolution):
    path = f"/admin/reports/{filed.json()['report_id']}/resolve"
    api.post(path, json={"resolution": resolution}, headers=admin).raise_for_status()


def reports_about(api, admin, person):
    return api.get("/admin/reports", params={"user_id": person.id}, headers=admin).json()["reports"]

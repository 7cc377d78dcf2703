"""No reply and no log reveals a fine position, a birth date, preferences, or who passed."""

import json
from dataclasses import replace
from types import SimpleNamespace

import hypothesis
import pytest
from hypothesis import strategies as st

from features import geo
from features.vocabulary import Decision
from serving.photos import links
from tests.support import servers, traces
from tests.support.chat import Side, expect, listening
from tests.support.profiles import PROFILE
from tests.support.routes import POINT, ROUTES, TEXT, Access, keys_of
from tests.support.scene import Scene

READS = [
    r for r in ROUTES if r.name.startswith("GET") and r.access not in (Access.OPEN, Access.ADMIN)
]


def view(scene, person):
    """All that a person can read, but for the clock of the inbox and the order of cards."""
    seen = {}
    for route in READS:
        seen[route.name] = body = scene.call(replace(route, query={}), person.headers).json()
        body.pop("since", None)
        body.get("cards", []).sort(key=lambda card: card["user_id"])
        body.get("account", {}).pop("last_active_at", None)
    return seen


def stop_photo_clock(monkeypatch):
    monkeypatch.setattr(links, "time", SimpleNamespace(time=lambda: 0))


def test_each_reply_has_exactly_its_allowed_keys(api, world):
    scene = Scene(api, world)
    for route in ROUTES:
        reply = scene.call(route)
        assert reply.is_success, (route.name, reply.text)
        is_json = reply.content and reply.headers["content-type"] == "application/json"
        assert keys_of(reply.json() if is_json else None) == route.reply, route.name


def test_two_points_in_one_cell_look_the_same_to_everyone(api, world, redis, monkeypatch):
    stop_photo_clock(monkeypatch)
    scene = Scene(api, world)
    ada = scene.ada
    moves = [
        lambda at: api.put("/profile", json=PROFILE | {"location": at}, headers=ada.headers),
        lambda at: api.put("/profile/location", json=at, headers=ada.headers),
        lambda at: api.get("/deck", params=at, headers=ada.headers),
    ]
    # The neighbour's radius ends about here, where a finer position would tip the filter.
    world.db.execute("UPDATE profiles SET max_distance_km = 5 WHERE id = %s", [scene.neighbour.id])
    centre = geo.snap(POINT["lat"] + 0.045, POINT["lon"])

    def views_after(move, lat, lon):
        move(POINT).raise_for_status()
        move({"lat": lat, "lon": lon}).raise_for_status()
        redis.flushall()
        return [view(scene, person) for person in (ada, scene.partner, scene.neighbour)]

    wanted = views_after(moves[0], centre.lat, centre.lon)
    for move in moves:

        @hypothesis.settings(max_examples=4)
        @hypothesis.given(st.floats(-0.012, 0.012), st.floats(-0.018, 0.018))
        @hypothesis.example(0.009, 0.0)
        @hypothesis.example(-0.009, 0.0)
        def check(north, east):
            point = centre.lat + north, centre.lon + east
            hypothesis.assume(geo.snap(*point) == centre)
            assert views_after(move, *point) == wanted  # noqa: B023

        check()


def test_the_point_that_was_sent_is_stored_nowhere(api, world, redis):
    scene = Scene(api, world)
    for route in ROUTES[:-1]:
        scene.call(route)
    digits = [str(value).encode() for value in POINT.values()]
    assert traces.in_postgres(world.db, digits) == traces.in_redis(redis, digits) == set()


def test_a_pass_looks_like_no_swipe_at_all(api, world, redis, monkeypatch):
    stop_photo_clock(monkeypatch)
    scene = Scene(api, world)
    ada, passer, silent = scene.ada, scene.neighbour, world.person()
    before = view(scene, ada)
    world.swipe(passer, ada, Decision.PASS)
    assert view(scene, ada) == before
    redis.flushall()
    assert view(scene, ada) == before
    assert str(passer.id) in json.dumps(before["GET /deck"])

    def swipe_on(other, decision):
        body = {"target_id": str(other.id), "decision": decision}
        replies = [
            api.post("/swipes", json=body, headers=ada.headers),
            api.post("/swipes/batch", json={"swipes": [body]}, headers=ada.headers),
            api.delete(f"/swipes/{other.id}", headers=ada.headers),
        ]
        return [(reply.status_code, list(reply.headers), reply.content) for reply in replies]

    for decision in ("like", "pass", "super"):
        assert swipe_on(passer, decision) == swipe_on(silent, decision)


@pytest.mark.settings(log_level="debug")
def test_logs_hold_no_tokens_positions_or_message_text(settings, world):
    with servers.api(settings) as server, server.client() as api:
        scene = Scene(api, world)
        with listening(api, scene.partner) as socket:
            for route in ROUTES[:-2]:
                scene.call(route).raise_for_status()
            expect(socket, "read")
        # An error that nobody foresaw, whose message quotes the row.
        for table in ("messages", "profiles"):
            world.db.execute(f"ALTER TABLE {table} ADD CHECK (false) NOT VALID")
        failures = [
            Side(api, scene.ada, scene.values["match_id"]).post(f"first line\n{TEXT}"),
            api.put("/profile", json=PROFILE | {"location": POINT}, headers=scene.ada.headers),
        ]
        assert [reply.status_code for reply in failures] == [500, 500]

    text = server.log.read_text()
    assert "CheckViolation" in text
    centre = geo.snap(**POINT)
    secrets = [
        *(person.token[-12:] for person in (scene.ada, scene.partner)),
        *(str(degrees)[:7] for degrees in (*POINT.values(), centre.lat, centre.lon)),
        *(scene.values[name] for name in ("token", "signature")),
        TEXT,
        PROFILE["birth_date"],
    ]
    assert [line for line in text.splitlines() if any(secret in line for secret in secrets)] == []

"""Who may call what, over every route."""

import json
import re

import pytest
from fastapi.routing import iter_route_contexts

from infra.settings import Settings
from serving.app import PREFIX, create_app
from serving.auth import tokens
from tests.support.api import bearer, problem
from tests.support.chat import close_code, listening, open_socket
from tests.support.profiles import sign_up
from tests.support.routes import ROUTES, Access
from tests.support.scene import Scene

OUTSIDE_THE_API = {
    "/healthz",
    "/readyz",
    "/metrics",
    "/openapi.json",
    "/docs",
    "/moderation",
    "/moderation/sign-in",
    "/moderation/{name}",
    "/static-offline-docs",
    "/docs/oauth2-redirect",
}
GUARDED = [route for route in ROUTES if route.access is not Access.OPEN]


def outcome(reply):
    return "allowed" if reply.is_success else problem(reply)


def test_no_route_is_left_out_of_the_table():
    served = {
        f"{method} {route.path.removeprefix(PREFIX)}"
        for route in iter_route_contexts(create_app(Settings()).routes)
        for method in route.methods or ["SOCKET"]
        if route.path not in OUTSIDE_THE_API
    }
    assert served == {route.name for route in ROUTES} | {"SOCKET /events", "GET /events"}


def test_no_token_and_bad_tokens_are_refused_everywhere(api, world, tmp_path):
    scene = Scene(api, world)
    forged = tokens.issue(Settings(home=tmp_path), scene.ada.subject, admin=True)
    for headers in ({}, bearer("garbage"), bearer(forged)):
        for route in GUARDED:
            assert outcome(scene.call(route, headers)) == (401, "unauthenticated"), route.name


def test_a_stranger_reaches_nothing_of_another_person(api, settings, world):
    scene = Scene(api, world)
    stranger = sign_up(api, settings, "stranger")
    before = api.get("/profile/export", headers=scene.ada.headers).json()
    refusals = {Access.PRIVATE: (404, "not_found"), Access.ADMIN: (403, "forbidden")}
    private = f"{scene.values['match_id']}|hello|moneygram|f00d"
    for route in GUARDED:
        reply = scene.call(route, stranger.headers)
        wanted = refusals.get(route.access, "allowed")
        if route.name == "PUT /profile/photos/order":  # it names photos in its body
            wanted = (422, "invalid_request")
        assert outcome(reply) == wanted, route.name
        assert not re.search(private, reply.text), route.name
    assert api.get("/profile/export", headers=scene.ada.headers).json() == before


@pytest.mark.parametrize(("sanction", "code"), [("ban", "banned"), ("suspension", "suspended")])
def test_a_sanction_leaves_only_the_rights_to_ones_data(api, settings, world, sanction, code):
    scene = Scene(api, world)
    headers = bearer(tokens.issue(settings, scene.ada.subject, admin=True))
    for route in (route for route in ROUTES if route.access is Access.OWN):  # warms any cache
        scene.call(route, headers).raise_for_status()
    api.post(f"/admin/users/{scene.ada.id}/{sanction}", json={"reason": "x"}, headers=scene.admin)
    for route in GUARDED:
        wanted = "allowed" if route.access is Access.DATA_RIGHT else (403, code)
        assert outcome(scene.call(route, headers)) == wanted, route.name


def test_a_deleted_person_can_only_sign_up_again(api, world):
    scene = Scene(api, world)
    for route in ROUTES:  # the last deletes the account
        scene.call(route).raise_for_status()
    for route in GUARDED:
        if route.access is not Access.ADMIN and route.name != "PUT /profile":
            assert outcome(scene.call(route)) == (404, "no_profile"), route.name


def test_the_socket_takes_only_people_in_good_standing(api, world):
    with listening(api, world.person()):
        pass
    for token, code in (
        (None, 4401),
        ("garbage", 4401),
        (world.person(status="banned").token, 4403),
    ):
        with open_socket(api) as socket:
            socket.send(json.dumps({"token": token}))
            assert close_code(socket) == code

"""No route, however hot, has a way round the checks that someone adds."""

from dataclasses import replace

from fastapi import APIRouter, Depends, Response
from fastapi.requests import HTTPConnection

from serving import app as application
from serving.core.problems import Problem
from tests.support.api import problem, serve


class Teapot(Problem):
    status, code = 418, "teapot"


def hot_requests(api, world):
    ann, bob = world.person(), world.person()
    swipe = {"target_id": str(bob.id), "decision": "like"}
    bodies = {
        "/swipes": swipe,
        "/swipes/batch": {"swipes": [swipe]},
        f"/matches/{world.match(ann, bob)}/messages": {"text": "hello", "client_msg_id": "1"},
    }
    return [api.post(path, json=body, headers=ann.headers) for path, body in bodies.items()]


def test_added_middleware_sees_every_request(settings, world):
    app = application.create_app(settings, worker=False)

    @app.middleware("http")
    async def refuse(request, call_next):
        return Response(status_code=418)

    with serve(settings, app=app) as api:
        assert {reply.status_code for reply in hot_requests(api, world)} == {418}


def test_added_dependencies_run_for_every_request(settings, world, monkeypatch):
    async def refuse(_: HTTPConnection):
        raise Teapot

    def checked(domain):
        outer = APIRouter(dependencies=[Depends(refuse)])
        for router in domain.routers:
            outer.include_router(router)
        return replace(domain, routers=[outer])

    monkeypatch.setattr(application, "DOMAINS", [*map(checked, application.DOMAINS)])
    with serve(settings, worker=False) as api:
        assert {reply.status_code for reply in hot_requests(api, world)} == {418}


def test_hot_routes_refuse_a_stranger_first_and_then_name_the_bad_field(api, world):
    headers = world.person().headers
    for path in ("/swipes", "/swipes/batch", "/matches/1/messages"):
        assert problem(api.post(path, json={})) == (401, "unauthenticated")
        assert api.post(path, json={}, headers=headers).json()["detail"].startswith("body.")
        for content in (b"", b"{", b"\xff", b'{"text": "\\ud800"}'):
            assert problem(api.post(path, content=content, headers=headers))[0] == 422

"""The one layer that every HTTP request passes: its id, its limits and its timing.

It also holds the shortcuts. FastAPI's routing and dependency injection cost more than all the
rest of a swipe, so a well-formed request to a hot route goes straight to the route's function.
Any other request takes the long way, and gets the errors that every route gives.
"""

import logging
import random
import re
from collections.abc import Awaitable, Callable, Collection, Mapping
from time import perf_counter

from starlette.requests import ClientDisconnect
from starlette.responses import Response
from starlette.routing import compile_path
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from structlog.contextvars import bind_contextvars

from serving.core import bodies
from serving.core.metrics import observe_request
from serving.core.problems import EXPECTED, response_to
from serving.core.services import Services

log = logging.getLogger(__name__)

Shortcut = Callable[[Services, str, bytes, dict[str, str]], Awaitable[Response] | None]
"""Answers a POST from its token, JSON body and path parameters; None if they are not valid."""

_REQUEST_ID = re.compile(rb"[\w.-]{1,64}")


class Edge:
    def __init__(
        self, app: ASGIApp, prefix: str, shortcuts: Mapping[str, Shortcut], uploads: Collection[str]
    ) -> None:
        self._app = app
        self._prefix = prefix
        self._shortcuts = [
            (compile_path(prefix + route)[0], route, call) for route, call in shortcuts.items()
        ]
        self._uploads = {prefix + path for path in uploads}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started, status = perf_counter(), 0
        headers = dict(scope["headers"])
        request_id = _request_id(headers)
        bind_contextvars(request_id=request_id.decode())

        def send_with_id(message: Message) -> Awaitable[None]:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], (b"x-request-id", request_id)]
            return send(message)

        try:
            await self._dispatch(scope, headers, receive, send_with_id)
        except ClientDisconnect:
            return
        except Exception as error:
            if not isinstance(error, EXPECTED):
                log.exception("%s failed", self._route(scope))
            if not status:
                await response_to(error)(scope, receive, send_with_id)
        observe_request(scope["method"], self._route(scope), status, perf_counter() - started)

    async def _dispatch(
        self, scope: Scope, headers: dict[bytes, bytes], receive: Receive, send: Send
    ) -> None:
        path = scope["path"] if scope["method"] == "POST" else ""
        declared_size = int(headers.get(b"content-length", 0))
        if path in self._uploads:
            bodies.check_size(declared_size, bodies.MAX_UPLOAD_BYTES)
            return await self._app(scope, bodies.metered(receive), send)
        bodies.check_size(declared_size, bodies.MAX_BYTES)
        body = await bodies.read(receive)
        if path and (reply := self._take_shortcut(scope, headers, body)):
            return await (await reply)(scope, receive, send)
        return await self._app(scope, bodies.replayed(body, receive), send)

    def _take_shortcut(
        self, scope: Scope, headers: dict[bytes, bytes], body: bytes
    ) -> Awaitable[Response] | None:
        for pattern, route, shortcut in self._shortcuts:
            if (match := pattern.fullmatch(scope["path"])) and (token := _json_token(headers)):
                scope["shortcut"] = route
                return shortcut(scope["app"].state.services, token, body, match.groupdict())
        return None

    def _route(self, scope: Scope) -> str:
        """The route's template. A raw path would let any caller mint labels."""
        if route := scope.get("route"):
            return route.path.removeprefix(self._prefix)
        return scope.get("shortcut", "other")


def _request_id(headers: dict[bytes, bytes]) -> bytes:
    given = headers.get(b"x-request-id")
    return given if given and _REQUEST_ID.fullmatch(given) else b"%016x" % random.getrandbits(64)


def _json_token(headers: dict[bytes, bytes]) -> str | None:
    """The bearer token, if the request has one and says that its body is JSON."""
    scheme, _, token = headers.get(b"authorization", b"").partition(b" ")
    is_json = headers.get(b"content-type", b"").startswith(b"application/json")
    return token.decode("latin-1") if is_json and scheme == b"Bearer" else None

"""The middleware that gives every HTTP request its id, its body limits and its timing."""

import logging
import random
import re
from collections.abc import Awaitable, Collection
from time import perf_counter

from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from structlog.contextvars import bind_contextvars

from serving.core import bodies
from serving.core.metrics import observe_request
from serving.core.problems import EXPECTED, response_to

log = logging.getLogger(__name__)

_REQUEST_ID = re.compile(rb"[\w.-]{1,64}")


class Edge:
    def __init__(self, app: ASGIApp, prefix: str, uploads: Collection[str]) -> None:
        self._app = app
        self._prefix = prefix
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
            await self._app(scope, await self._bounded(scope, headers, receive), send_with_id)
        except ClientDisconnect:
            return
        except Exception as error:
            if not isinstance(error, EXPECTED):
                log.exception("%s failed", self._route(scope))
            if not status:
                await response_to(error)(scope, receive, send_with_id)
        observe_request(scope["method"], self._route(scope), status, perf_counter() - started)

    async def _bounded(
        self, scope: Scope, headers: dict[bytes, bytes], receive: Receive
    ) -> Receive:
        declared_size = int(headers.get(b"content-length", 0))
        if scope["method"] == "POST" and scope["path"] in self._uploads:
            bodies.check_size(declared_size, bodies.MAX_UPLOAD_BYTES)
            return bodies.metered(receive)
        bodies.check_size(declared_size, bodies.MAX_BYTES)
        body = scope["body"] = await bodies.read(receive)  # serving.lean takes it from there
        return bodies.replayed(body, receive)

    def _route(self, scope: Scope) -> str:
        """The route's template. A raw path would let any caller mint labels."""
        if route := scope.get("route"):
            return route.path.removeprefix(self._prefix)
        return "other"


def _request_id(headers: dict[bytes, bytes]) -> bytes:
    given = headers.get(b"x-request-id")
    return given if given and _REQUEST_ID.fullmatch(given) else b"%016x" % random.getrandbits(64)

"""For the few routes so hot that FastAPI's handling of parameters would halve their rate.

Such a route reads its caller and its body itself, and if it declares nothing but the request, it is
called directly. Still all middleware runs, and so does any dependency that is added to it.
"""

from typing import Any, TypeVar

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute, RouteContext, iter_route_contexts
from pydantic import BaseModel, ValidationError
from starlette.routing import Match, Route
from starlette.types import Scope

from serving.auth.authenticator import Identity
from serving.auth.dependencies import BEARER
from serving.core.services import Services

Body = TypeVar("Body", bound=BaseModel)

BODIES: list[type[BaseModel]] = []  # for the OpenAPI document, which would not find them
SIGNATURE = {"request": Request, "return": Response}  # it leaves FastAPI nothing to do


class _Shortcut(Route):
    """Calls a lean route's function directly, for as long as the route has no dependency."""

    def __init__(self, route: RouteContext) -> None:
        assert route.path and route.endpoint
        super().__init__(route.path, route.endpoint, methods=route.methods, include_in_schema=False)
        self._dependant, self._route = route.dependant, route.original_route

    def matches(self, scope: Scope) -> tuple[Match, Scope]:
        if scope.get("method") in (self.methods or ()) and not self._dependant.dependencies:
            match, found = super().matches(scope)
            return match, {**found, "route": self._route}
        return Match.NONE, {}


def add_shortcuts(app: FastAPI) -> None:
    """Call it once all routers are included."""
    app.routes[:0] = [
        _Shortcut(route)
        for route in iter_route_contexts(app.routes)
        if isinstance(route.original_route, APIRoute)
        and route.original_route.endpoint.__annotations__ == SIGNATURE
    ]


def describe(model: type[BaseModel]) -> dict[str, Any]:
    """The `openapi_extra` of a route that calls `read`."""
    BODIES.append(model)
    content = {"application/json": {"schema": {"$ref": f"#/components/schemas/{model.__name__}"}}}
    return {
        "requestBody": {"required": True, "content": content},
        "security": [{BEARER.scheme_name: []}],
    }


async def read(request: Request, model: type[Body]) -> tuple[Services, Identity, Body]:
    """What `App`, `Caller` and a body parameter would give, with the same refusals."""
    caller = await BEARER(request)
    try:
        return request.app.state.services, caller, model.model_validate_json(request.scope["body"])
    except ValidationError as error:
        faults = [each | {"loc": ("body", *each["loc"])} for each in error.errors()]
        raise RequestValidationError(faults) from None

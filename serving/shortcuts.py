"""Making a shortcut (see `serving.core.edge`) out of a route's function."""

from collections.abc import Awaitable, Callable
from typing import Any

from fastapi import Response
from pydantic import BaseModel, TypeAdapter, ValidationError

from serving.auth.authenticator import Authenticator
from serving.core.edge import Shortcut
from serving.core.services import Services


def shortcut(
    route: Callable[..., Awaitable[Response]], model: type[BaseModel], **path_types: Any
) -> Shortcut:
    """For a route of the form `route(body, caller, app, **path_parameters)`."""
    parsers = {name: TypeAdapter(kind).validate_python for name, kind in path_types.items()}

    async def call(app: Services, token: str, body: BaseModel, path: dict[str, Any]) -> Response:
        return await route(body, await app.shared(Authenticator).identify(token), app, **path)

    def parse(
        app: Services, token: str, json: bytes, path: dict[str, str]
    ) -> Awaitable[Response] | None:
        try:
            parsed = {name: parsers[name](text) for name, text in path.items()}
            return call(app, token, model.model_validate_json(json), parsed)
        except ValidationError:
            return None

    return parse

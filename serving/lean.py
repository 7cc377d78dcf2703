"""For the few routes so hot that FastAPI's handling of parameters would halve their rate.

Such a route declares only the request, and reads its caller and its body itself. It is an
ordinary route: all middleware runs, and so does any dependency that is added to it.
"""

from typing import Any, TypeVar

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ValidationError

from serving.auth.authenticator import Identity
from serving.auth.dependencies import BEARER
from serving.core.services import Services

Body = TypeVar("Body", bound=BaseModel)

BODIES: list[type[BaseModel]] = []  # for the OpenAPI document, which would not find them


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
        return request.app.state.services, caller, model.model_validate_json(await request.body())
    except ValidationError as error:
        faults = [each | {"loc": ("body", *each["loc"])} for each in error.errors()]
        raise RequestValidationError(faults) from None

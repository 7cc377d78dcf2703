"""Errors as RFC 9457 problems. Domains raise them; one handler turns them into HTTP."""

from http import HTTPStatus
from typing import Any, ClassVar

import psycopg
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException


class ProblemBody(BaseModel):
    title: str
    status: int
    code: str
    detail: str


class Problem(Exception):
    """A subclass sets the status and the stable `code`; its docstring is the default detail."""

    status: ClassVar[int]
    code: ClassVar[str]

    def __init__(self, detail: str | None = None, *, retry_after: int = 1) -> None:
        self.detail = detail or self.__doc__ or ""
        self.retry_after = retry_after

    def response(self) -> JSONResponse:
        headers = {"Retry-After": str(self.retry_after)} if self.status in (429, 503) else {}
        if self.status == 401:
            headers["WWW-Authenticate"] = "Bearer"
        return _respond(self.status, self.code, self.detail, headers)


class NotFound(Problem):
    """There is nothing here."""

    # One reply for the missing, the blocked and the hidden, so never give it a detail.
    status, code = 404, "not_found"


class Invalid(Problem):
    """The request is not valid."""

    status, code = 422, "invalid_request"


class RateLimited(Problem):
    """Too many requests. Try again after `Retry-After` seconds."""

    status, code = 429, "rate_limited"


class Unavailable(Problem):
    """The service cannot answer now. Try again after `Retry-After` seconds."""

    status, code = 503, "unavailable"


class InternalError(Problem):
    """Something went wrong on our side. `X-Request-Id` finds it in the logs."""

    status, code = 500, "internal_error"


MEDIA_TYPE = "application/problem+json"
EXPECTED = (Problem, RequestValidationError, HTTPException, psycopg.OperationalError)


def _respond(status: int, code: str, detail: str, headers: dict[str, str]) -> JSONResponse:
    body = ProblemBody(title=HTTPStatus(status).phrase, status=status, code=code, detail=detail)
    return JSONResponse(body.model_dump(), status, headers, MEDIA_TYPE)


def response_to(error: Exception) -> JSONResponse:
    match error:
        case Problem():
            return error.response()
        case RequestValidationError():
            first = error.errors()[0]  # the place and the rule, but never the value
            place = ".".join(map(str, first["loc"])).encode(errors="replace").decode()
            return Invalid(f"{place}: {first['msg']}").response()
        case HTTPException(status_code=404):
            return NotFound().response()
        case HTTPException(status_code=413):  # its name changes with the version of Python
            return _respond(413, "too_large", error.detail, {})
        case HTTPException(status_code=status):
            code = HTTPStatus(status).name.lower()
            return _respond(status, code, error.detail, dict(error.headers or {}))
        case psycopg.OperationalError():
            return Unavailable().response()
    return InternalError().response()


def handle_problems(app: FastAPI) -> None:
    async def handle(_: Request, error: Exception) -> JSONResponse:
        return response_to(error)

    for kind in EXPECTED:
        app.add_exception_handler(kind, handle)


def declare_problems(openapi: dict[str, Any]) -> dict[str, Any]:
    """Make an OpenAPI document say that every failure of every route is a problem."""
    schemas = openapi.setdefault("components", {}).setdefault("schemas", {})
    for unused in ("HTTPValidationError", "ValidationError"):
        schemas.pop(unused, None)
    schemas["ProblemBody"] = ProblemBody.model_json_schema()
    content = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/ProblemBody"}}}
    for operation in (each for path in openapi["paths"].values() for each in path.values()):
        responses = operation["responses"]
        responses["4XX"] = {"description": "Refused; `code` says why. 429 has `Retry-After`."}
        responses["5XX"] = {"description": "Not done, or not known to be. 503 has `Retry-After`."}
        for status, response in responses.items():
            if status[0] in "45":
                response["content"] = content
    return openapi

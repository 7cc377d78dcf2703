"""Errors as RFC 9457 problems. Domains raise them; one handler turns them into HTTP."""

from http import HTTPStatus
from typing import ClassVar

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


def _respond(status: int, code: str, detail: str, headers: dict[str, str]) -> JSONResponse:
    body = ProblemBody(title=HTTPStatus(status).phrase, status=status, code=code, detail=detail)
    return JSONResponse(body.model_dump(), status, headers, "application/problem+json")


async def _handle(_: Request, error: Exception) -> JSONResponse:
    match error:
        case Problem():
            return error.response()
        case RequestValidationError():
            first = error.errors()[0]  # the place and the rule, but never the value
            place = ".".join(map(str, first["loc"])).encode(errors="replace").decode()
            return Invalid(f"{place}: {first['msg']}").response()
        case HTTPException(status_code=404):
            return NotFound().response()
        case HTTPException(status_code=status):
            code = HTTPStatus(status).name.lower()
            return _respond(status, code, error.detail, dict(error.headers or {}))
    return Unavailable().response()


def handle_problems(app: FastAPI) -> None:
    for kind in (Problem, RequestValidationError, HTTPException, psycopg.OperationalError):
        app.add_exception_handler(kind, _handle)

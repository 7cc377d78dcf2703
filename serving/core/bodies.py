"""Limits on the size and the nesting of request bodies."""

import re
from itertools import accumulate

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import Message, Receive

from serving.core.problems import Invalid

MAX_BYTES = 128 * 1024
MAX_UPLOAD_BYTES = 21 * 1024 * 1024  # a photo of 20 MiB in its multipart wrapping
MAX_DEPTH = 32

# With its closing quote optional, an unfinished string is scanned once, not once per quote.
_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)
_BRACKET = re.compile(rb"[][{}]")


def check_size(size: int, limit: int) -> None:
    if size > limit:
        # FastAPI lets no other kind of exception out of its body parser.
        raise HTTPException(413, f"The body is larger than {limit} bytes.")


def check_depth(body: bytes) -> None:
    if body.count(b"{") + body.count(b"[") > MAX_DEPTH:
        brackets = _BRACKET.findall(_STRING.sub(b"", body))
        if max(accumulate((1 if b in b"[{" else -1 for b in brackets), initial=0)) > MAX_DEPTH:
            raise Invalid(f"The body is nested more than {MAX_DEPTH} levels deep.")


async def read(receive: Receive) -> bytes:
    """The whole of an ordinary body."""
    body = b""
    while (message := await receive())["type"] == "http.request":
        body += message.get("body", b"")
        check_size(len(body), MAX_BYTES)
        if not message.get("more_body"):
            check_depth(body)
            return body
    raise ClientDisconnect


def replayed(body: bytes, receive: Receive) -> Receive:
    """A `receive` that yields a body which has been read already."""
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay


def metered(receive: Receive) -> Receive:
    """A `receive` for an upload, which is streamed, and stopped where it passes its limit."""
    size = 0

    async def meter() -> Message:
        nonlocal size
        message = await receive()
        size += len(message.get("body", b""))
        check_size(size, MAX_UPLOAD_BYTES)
        return message

    return meter

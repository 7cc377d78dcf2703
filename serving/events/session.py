"""The life of one socket: sign in, pass frames both ways, close with a reason."""

import asyncio
import time
from contextlib import suppress
from uuid import uuid4

import psycopg
from fastapi import WebSocket, WebSocketDisconnect
from prometheus_client import Counter
from pydantic import BaseModel, ValidationError

from infra.store.postgres import load_queries
from serving.auth.authenticator import Authenticator, bearer_token
from serving.auth.throttle import Allowances
from serving.core.fields import Id
from serving.core.problems import Problem, RateLimited, Unavailable
from serving.core.services import Services
from serving.events.frames import READY, publish
from serving.events.hub import Hub
from serving.events.listener import Close, Listener
from serving.events.schemas import TypingEvent

SQL = load_queries(__file__)
CLOSES = Counter("matchdeck_sockets_closed", "Sockets that the server closed.", ["reason"])
SIGN_IN_SECONDS = 5.0
CLOSE_SECONDS = 5.0
FRAMES_PER_WINDOW, WINDOW_SECONDS = 300, 10


class Hello(BaseModel):
    token: str


class ClientFrame(BaseModel):
    type: str = ""
    match_id: Id | None = None


async def serve_socket(services: Services, socket: WebSocket) -> None:
    with suppress(WebSocketDisconnect):
        if "authorization" in socket.headers:
            why = await _serve_with_header(services, socket)
        else:
            why = await _serve_with_hello(services, socket)
        if why:
            CLOSES.labels(why.name).inc()
            # A reader who has stopped cannot take the close frame, or has been cut off already.
            with suppress(TimeoutError, RuntimeError):
                await asyncio.wait_for(socket.close(why, why.name), CLOSE_SECONDS)


async def _serve_with_header(services: Services, socket: WebSocket) -> Close | None:
    """The handshake stands in for the first `ready`, unless Redis is slow to confirm it."""
    try:
        person, expires_at = await _sign_in(services, bearer_token(socket.headers))
    except Problem as problem:
        await socket.send_denial_response(problem.response())
        return None
    with services.shared(Hub).listening(person) as listener:
        with suppress(TimeoutError):
            async with asyncio.timeout(1):
                while await listener.take() != READY:
                    pass  # meant for the person's other sockets, and part of the catch-up
        await socket.accept()
        return await _converse(services, socket, listener, expires_at)


async def _serve_with_hello(services: Services, socket: WebSocket) -> Close | None:
    await socket.accept()
    try:
        async with asyncio.timeout(SIGN_IN_SECONDS):
            hello = Hello.model_validate_json(await _receive(socket))
        person, expires_at = await _sign_in(services, hello.token)
    except (TimeoutError, ValidationError):
        return Close.unauthenticated
    except Problem as problem:
        return Close(4000 + problem.status)
    with services.shared(Hub).listening(person) as listener:
        return await _converse(services, socket, listener, expires_at)


async def _sign_in(services: Services, token: str) -> tuple[int, float]:
    authenticator = services.shared(Authenticator)
    identity = await authenticator.identify(token)
    services.shared(Allowances).admit(identity.subject, "events")
    try:
        return await authenticator.person(identity), identity.expires_at
    except psycopg.OperationalError:
        raise Unavailable from None


async def _converse(
    services: Services, socket: WebSocket, listener: Listener, expires_at: float
) -> Close:
    """Until there is a reason to close. If the client leaves first, that is raised."""
    endings = [
        listener.ended,
        asyncio.create_task(_write(socket, listener)),
        asyncio.create_task(_read(services, socket, listener.person)),
    ]
    try:
        done, _ = await asyncio.wait(
            endings, timeout=expires_at - time.time(), return_when=asyncio.FIRST_COMPLETED
        )
        await asyncio.gather(*done)  # both tasks can meet a disconnect at once
        return done.pop().result() if done else Close.unauthenticated
    finally:
        for ending in endings:
            ending.cancel()


async def _write(socket: WebSocket, listener: Listener) -> Close:
    with suppress(RuntimeError):  # the server has closed it, after a ping went unanswered
        while True:
            await socket.send_text(await listener.take())
    return Close.too_slow


async def _read(services: Services, socket: WebSocket, person: int) -> Close:
    window, count, passed_on = 0, 0, None
    while True:
        try:
            received = ClientFrame.model_validate_json(await _receive(socket))
        except ValidationError:
            return Close.invalid_request
        second = int(time.monotonic())
        count = count + 1 if second // WINDOW_SECONDS == window else 1
        window = second // WINDOW_SECONDS
        if count > FRAMES_PER_WINDOW:
            return Close.rate_limited
        if received.type == "typing" and received.match_id:
            if passed_on != (received.match_id, second):
                await _pass_on_typing(services, person, received.match_id)
            passed_on = received.match_id, second


async def _receive(socket: WebSocket) -> str | bytes:
    message = await socket.receive()
    if message["type"] == "websocket.disconnect":
        raise WebSocketDisconnect
    return message.get("text") or message.get("bytes") or ""


async def _pass_on_typing(services: Services, person: int, match_id: int) -> None:
    """Typing is stale within seconds, so it is neither stored nor retried."""
    with suppress(psycopg.OperationalError, RateLimited):
        if row := await services.fetch_one(SQL["other"], person=person, match_id=match_id):
            await publish(services, [(row.other, TypingEvent(uuid4(), str(match_id)))])

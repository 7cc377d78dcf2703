"""The socket's route."""

from fastapi import APIRouter, WebSocket

from serving.core.services import App
from serving.events.session import serve_socket

router = APIRouter()


@router.websocket("/events")
async def events(app: App, socket: WebSocket) -> None:
    """Live events. The token comes in the Authorization header or in the first frame."""
    await serve_socket(app, socket)

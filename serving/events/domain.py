from fastapi import APIRouter, WebSocket

from serving.core.domain import Domain
from serving.core.services import App
from serving.events import hub
from serving.events.session import serve_socket

router = APIRouter()


@router.websocket("/events")
async def events(app: App, socket: WebSocket) -> None:
    """Live events. The token comes in the Authorization header or in the first frame."""
    await serve_socket(app, socket)


DOMAIN = Domain(routers=[router], api_loops=[hub.subscribe, hub.sweep])

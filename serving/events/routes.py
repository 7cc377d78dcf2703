"""The socket's route."""

from fastapi import APIRouter, WebSocket

from serving.auth.dependencies import Viewer
from serving.core.problems import Problem
from serving.core.services import App
from serving.events.session import serve_socket

router = APIRouter(tags=["events"])

FRAMES = {
    "description": "The socket is open. Each frame from the server is one of these.",
    "content": {"application/json": {"schema": {"$ref": "#/components/schemas/Event"}}},
}


class UpgradeRequired(Problem):
    """Open this address as a WebSocket."""

    status, code = 426, "upgrade_required"


@router.websocket("/events")
async def events(app: App, socket: WebSocket) -> None:
    await serve_socket(app, socket)


@router.get("/events", status_code=101, responses={101: FRAMES})
async def open_events(_: Viewer) -> None:
    """A WebSocket of live events. A plain request gets 426.

    Sign in with the Authorization header, or send `{"token": "..."}` as the first frame within
    5 s. Then send `{"type": "typing", "match_id": "..."}` while the person types. Catch up through
    `GET /matches?since=` when the socket opens, and at each `ready`. A close code is 4000 plus
    the HTTP status that means the same.
    """
    raise UpgradeRequired

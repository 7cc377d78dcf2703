"""The routes of a conversation."""

from fastapi import APIRouter, Request, Response

from serving import lean
from serving.auth.dependencies import Viewer
from serving.chat import reading, sending
from serving.chat.schemas import MessageIn, MessagePage, ReadIn, ReadPosition, Receipt, Seq
from serving.core.fields import Id
from serving.core.paging import Cursor, Limit
from serving.core.services import App

router = APIRouter(prefix="/matches/{match_id}", tags=["chat"])


@router.post("/messages", response_model=Receipt, openapi_extra=lean.describe(MessageIn))
async def send_message(request: Request, match_id: Id) -> Response:
    """Send a text. A repeat of its `client_msg_id` returns the first message."""
    app, caller, message = await lean.read(request, MessageIn)
    receipt = await sending.send(app, caller, match_id, message)
    return Response(receipt.model_dump_json(), media_type="application/json")


@router.get("/messages")
async def list_messages(
    app: App,
    viewer: Viewer,
    match_id: Id,
    before: Seq | None = None,
    after: Seq | None = None,
    limit: Limit = 50,
    cursor: Cursor = None,
) -> MessagePage:
    """The latest messages, or with `after` the next ones. A page is in rising `seq`."""
    span = reading.span_of(cursor) if cursor else (after, before)
    return await reading.read_page(app, viewer, match_id, span, limit)


@router.post("/read")
async def mark_read(app: App, viewer: Viewer, match_id: Id, position: ReadIn) -> ReadPosition:
    """Mark the messages up to `seq` as read. The position never moves back."""
    return await reading.mark_read(app, viewer, match_id, position.seq)

"""The swipe routes."""

from fastapi import APIRouter, Request, Response

from serving import lean
from serving.auth.dependencies import Caller, Viewer
from serving.core.fields import Id
from serving.core.paging import Cursor, Limit
from serving.core.services import App
from serving.swipes import likes, replies
from serving.swipes.actions import perform, undo
from serving.swipes.schemas import Action, BatchIn, BatchOut, ClientTime, Likes, Outcome, SwipeIn

router = APIRouter(tags=["swipes"])


@router.post("/swipes", response_model=Outcome, openapi_extra=lean.describe(SwipeIn))
async def swipe(request: Request) -> Response:
    """Like, super-like or pass on a card. The first decision stands, so a retry is safe."""
    app, caller, swipe = await lean.read(request, SwipeIn)
    return replies.single(*await perform(app, caller, [swipe]))


@router.post("/swipes/batch", response_model=BatchOut, openapi_extra=lean.describe(BatchIn))
async def replay_swipes(request: Request) -> Response:
    """Replay swipes and undos made offline, in order. After any failure, send it all again."""
    app, caller, batch = await lean.read(request, BatchIn)
    actions = [item for item in batch.swipes if isinstance(item, Action)]
    outcomes = iter(await perform(app, caller, actions))
    return replies.batch([next(outcomes) if isinstance(i, Action) else None for i in batch.swipes])


@router.delete("/swipes/{target_id}", response_model=Outcome)
async def undo_swipe(
    target_id: Id, caller: Caller, app: App, client_time: ClientTime = None
) -> Response:
    """Undo a swipe, so that its card can come back. One that made a match gives 409."""
    action = Action(target_id=target_id, decision="undo", client_time=client_time)
    return replies.single(*await undo(app, caller, [action], is_queued=False))


@router.get("/likes")
async def list_likes(viewer: Viewer, app: App, limit: Limit = 25, cursor: Cursor = None) -> Likes:
    """Who likes the caller and is still unanswered, newest first.

    Someone who is paused, or whose plan lacks `see_likes`, gets `total` and no cards.
    """
    return await likes.page(app, viewer, limit, cursor)

"""The routes that block and report."""

from fastapi import APIRouter

from serving.auth.dependencies import Viewer
from serving.core.fields import Id
from serving.core.limits import RateLimit
from serving.core.paging import Cursor, Limit
from serving.core.services import App
from serving.safety import actions
from serving.safety.schemas import Blocks, ReportIn, ReportReceipt

router = APIRouter(tags=["safety"])

BLOCKS = RateLimit("blocks", 600)
REPORTS = RateLimit("reports", 100, seconds=3600)


@router.post("/users/{user_id}/block", status_code=204)
async def block(user_id: Id, viewer: Viewer, app: App) -> None:
    """Hide each of you from the other, and close your match for good. A repeat succeeds."""
    await BLOCKS.spend(app, viewer)
    await actions.block(app, viewer, user_id)


@router.delete("/users/{user_id}/block", status_code=204)
async def unblock(user_id: Id, viewer: Viewer, app: App) -> None:
    """Lift your block. A match that it closed stays closed."""
    await BLOCKS.spend(app, viewer)
    await actions.unblock(app, viewer, user_id)


@router.get("/blocks")
async def list_blocks(viewer: Viewer, app: App, limit: Limit = 50, cursor: Cursor = None) -> Blocks:
    """The people whom you have blocked, latest first."""
    return await actions.list_blocks(app, viewer, limit, cursor)


@router.post("/users/{user_id}/report", status_code=201)
async def report(user_id: Id, complaint: ReportIn, viewer: Viewer, app: App) -> ReportReceipt:
    """Tell the moderators, and block the person. They are never told who reported them."""
    await REPORTS.spend(app, viewer)
    return await actions.report(app, viewer, user_id, complaint)

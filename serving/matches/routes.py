"""The routes of the inbox."""

from fastapi import APIRouter

from serving.auth.dependencies import Viewer
from serving.core.fields import Id
from serving.core.paging import Cursor, Limit
from serving.core.services import App
from serving.matches import inbox

router = APIRouter(prefix="/matches", tags=["matches"])


@router.get("")
async def list_matches(
    app: App, viewer: Viewer, limit: Limit = 50, cursor: Cursor = None, since: Cursor = None
) -> inbox.Inbox:
    """Active matches, latest activity first. With `since`, only what changed or closed."""
    return await inbox.read_inbox(app, viewer, limit, cursor, since)


@router.get("/{match_id}")
async def get_match(app: App, viewer: Viewer, match_id: Id) -> inbox.Match:
    """One active match."""
    return await inbox.read_match(app, viewer, match_id)


@router.post("/{match_id}/unmatch", status_code=204)
async def unmatch(app: App, viewer: Viewer, match_id: Id) -> None:
    """Close the match for both people, for good. A repeat succeeds."""
    await inbox.close(app, viewer, match_id)

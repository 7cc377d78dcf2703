"""The routes that export and erase an account."""

from fastapi import APIRouter, Response

from serving.auth.dependencies import Owner
from serving.core.limits import RateLimit
from serving.core.services import App
from serving.privacy.deletion import delete_account
from serving.privacy.export import Export, export_json

router = APIRouter(prefix="/profile", tags=["profile"])

EXPORTS = RateLimit("exports", 30, seconds=3600)


@router.get("/export", response_model=Export)
async def export_data(owner: Owner, app: App) -> Response:
    """Everything that you have given and done. Someone locked out may ask for it too."""
    await EXPORTS.spend(app, owner)
    return Response(await export_json(app, owner), media_type="application/json")


@router.delete("", status_code=204)
async def delete_profile(owner: Owner, app: App) -> None:
    """Erase your account, for good. Blocks, reports, suspensions and bans outlast it."""
    await delete_account(app, owner)

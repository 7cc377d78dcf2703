"""Reviewing what was held back from a profile, and removing what is on one."""

from collections.abc import Mapping
from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

from infra.app.file import AttributeName
from infra.store.postgres import load_queries
from serving.admin.audit import record
from serving.auth.authenticator import Identity
from serving.auth.dependencies import Admin
from serving.core.fields import Id
from serving.core.problems import NotFound
from serving.core.services import App, Services
from serving.photos.links import Links, Photo, PhotoId
from serving.safety.screening import ATTRIBUTE, NO_NAME

SQL = load_queries(__file__)
router = APIRouter()


class HeldContent(BaseModel):
    content_id: Id
    field: str = Field(description="`photo`, or the name of a text, such as `bio`.")
    text: str | None = None
    photo: Photo | None = None


@router.post("/held-content/{content_id}/release", status_code=204)
async def release_content(content_id: Id, admin: Admin, app: App) -> None:
    """Put a held text or photo on its profile."""
    await _review(app, admin, content_id, passes=True)


@router.post("/held-content/{content_id}/reject", status_code=204)
async def reject_content(content_id: Id, admin: Admin, app: App) -> None:
    """Never show it."""
    await _review(app, admin, content_id, passes=False)


@router.delete("/users/{user_id}/bio", status_code=204)
async def remove_bio(user_id: Id, admin: Admin, app: App) -> None:
    """Take a bio off a profile. If it is sent again, it is held."""
    await _remove_text(app, admin, user_id, "bio", blank="")


@router.delete("/users/{user_id}/name", status_code=204)
async def remove_name(user_id: Id, admin: Admin, app: App) -> None:
    """Take a name off a profile. If it is sent again, it is held."""
    await _remove_text(app, admin, user_id, "name", blank=NO_NAME)


@router.delete("/users/{user_id}/attributes/{name}", status_code=204)
async def remove_attribute(user_id: Id, name: AttributeName, admin: Admin, app: App) -> None:
    """Take an attribute off a profile. If it is a text and is sent again, it is held."""
    await _remove_text(app, admin, user_id, ATTRIBUTE + name, blank="")


@router.delete("/users/{user_id}/photos/{photo_id}", status_code=204)
async def remove_photo(user_id: Id, photo_id: PhotoId, admin: Admin, app: App) -> None:
    """Take a photo off a profile. A report that quotes it keeps it."""
    async with app.transaction() as db:
        removed = await db.execute(SQL["remove_photo"], {"person": user_id, "photo": photo_id})
        if await removed.fetchone() != (True,):
            raise NotFound
        await record(db, admin, "remove_photo", user_id, photo_id=photo_id)


def held_content(services: Services, row: Mapping[str, Any]) -> HeldContent:
    if row["field"] != "photo":
        return HeldContent(content_id=row["id"], field=row["field"], text=row["value"])
    (photo,) = services.shared(Links).photos([row["value"]])
    return HeldContent(content_id=row["id"], field="photo", photo=photo)


async def _review(services: Services, admin: Identity, content: int, *, passes: bool) -> None:
    async with services.transaction() as db:
        reviewed = await db.execute(SQL["review_content"], {"content": content, "passes": passes})
        if (row := await reviewed.fetchone()) is None:
            raise NotFound
        owner, field = row
        await record(
            db, admin, "release_content" if passes else "reject_content", owner, field=field
        )


async def _remove_text(
    services: Services, admin: Identity, person: int, field: str, *, blank: str
) -> None:
    async with services.transaction() as db:
        found = await db.execute(
            SQL["remove_text"], {"person": person, "field": field, "blank": blank}
        )
        if (removed := await found.fetchone()) is None:
            raise NotFound
        if removed == (True,):
            await record(db, admin, f"remove_{field}", person)

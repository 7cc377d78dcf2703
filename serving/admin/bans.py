"""Bans. One belongs to a subject, so it holds whatever becomes of the account."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter
from pydantic import BaseModel, Field

from infra.store.postgres import AsyncConnection, load_queries
from serving.admin.audit import record
from serving.auth.authenticator import lock_subject
from serving.auth.dependencies import Admin
from serving.core.fields import Id, Storable
from serving.core.paging import OLDEST, Cursor, Limit, page, position
from serving.core.problems import NotFound
from serving.core.services import App

SQL = load_queries(__file__)
router = APIRouter()


class Grounds(BaseModel):
    reason: Annotated[str, Field(min_length=1, max_length=1000), Storable]


class Ban(BaseModel):
    user_id: Id
    subject: str
    reason: str
    banned_at: datetime


class Bans(BaseModel):
    bans: list[Ban]
    next_cursor: str | None


@router.post("/users/{user_id}/ban", status_code=204)
async def ban(user_id: Id, grounds: Grounds, admin: Admin, app: App) -> None:
    """Hide and lock out a person at once, and close their matches for good.

    It also works on someone who was reported and has since deleted their account.
    """
    async with app.transaction() as db:
        subject = await _set_status(db, user_id, "banned")
        entry = {"subject": subject, "person": user_id, "reason": grounds.reason}
        await db.execute(SQL["ban"], entry)
        await record(db, admin, "ban", user_id, reason=grounds.reason)


@router.delete("/users/{user_id}/ban", status_code=204)
async def unban(user_id: Id, admin: Admin, app: App) -> None:
    """Let a person back in."""
    async with app.transaction() as db:
        subject = await _set_status(db, user_id, "active")
        if (await db.execute(SQL["unban"], {"subject": subject})).rowcount:
            await record(db, admin, "unban", user_id)


@router.get("/bans")
async def list_bans(_: Admin, app: App, limit: Limit = 50, cursor: Cursor = None) -> Bans:
    """Bans in force, oldest first."""
    rows = await app.fetch(SQL["bans"], limit=limit + 1, **position(cursor, OLDEST))
    rows, next_cursor = page(rows, limit, lambda row: (row.banned_at, row.user_id))
    return Bans(bans=[Ban(**row._asdict()) for row in rows], next_cursor=next_cursor)


async def _set_status(db: AsyncConnection, person: int, status: str) -> str:
    """Set the status of the account that the person's subject has now, and return the subject."""
    found = await db.execute(SQL["subject_of"], {"person": person})
    if (row := await found.fetchone()) is None:
        raise NotFound
    (subject,) = row
    await lock_subject(db, subject)
    await db.execute(SQL["set_status"], {"subject": subject, "status": status})
    return subject

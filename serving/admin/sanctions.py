"""Bans, suspensions and refusals for age. Each belongs to a subject, so it holds whatever
becomes of the account, and any id that the subject has had will do to name them."""

from datetime import datetime
from typing import Annotated, Literal

import psycopg
from fastapi import APIRouter
from pydantic import BaseModel, Field

from infra.store.postgres import AsyncConnection, load_queries
from serving.admin.accounts import Subject
from serving.admin.audit import record
from serving.auth.authenticator import Identity
from serving.auth.dependencies import Admin
from serving.core.fields import Id, Storable
from serving.core.paging import OLDEST, Cursor, Limit, page, position
from serving.core.problems import NotFound
from serving.core.services import App, Services
from serving.core.timeouts import CLOSING_ALL_MATCHES, stretched

SQL = load_queries(__file__)
router = APIRouter()

Kind = Literal["banned", "suspended", "underage"]
IMPOSED = {"banned": "ban", "suspended": "suspend"}  # as the audit log calls it
LIFTED = {"banned": "unban", "suspended": "unsuspend", "underage": "clear_age_refusal"}


class Grounds(BaseModel):
    reason: Annotated[str, Field(min_length=1, max_length=1000), Storable]


class Ban(BaseModel):
    user_id: Id
    subject: str | None = Field(description="Null if they had deleted their account unreported.")
    reason: str
    banned_at: datetime


class Bans(BaseModel):
    bans: list[Ban]
    next_cursor: str | None


class Suspension(BaseModel):
    user_id: Id
    subject: str | None
    reason: str
    suspended_at: datetime


class Suspensions(BaseModel):
    suspensions: list[Suspension]
    next_cursor: str | None


@router.post("/users/{user_id}/ban", status_code=204)
async def ban(user_id: Id, grounds: Grounds, admin: Admin, app: App) -> None:
    """Hide and lock out a person at once, and close their matches for good."""
    async with app.transaction() as db:
        await impose(db, admin, "banned", user_id, grounds.reason)


@router.delete("/users/{user_id}/ban", status_code=204)
async def unban(user_id: Id, admin: Admin, app: App) -> None:
    """Lift a ban."""
    await _lift(app, admin, "banned", user_id)


@router.post("/users/{user_id}/suspension", status_code=204)
async def suspend(user_id: Id, grounds: Grounds, admin: Admin, app: App) -> None:
    """Hide and lock out a person at once. Their matches stay."""
    async with app.transaction() as db:
        await impose(db, admin, "suspended", user_id, grounds.reason)


@router.delete("/users/{user_id}/suspension", status_code=204)
async def unsuspend(user_id: Id, admin: Admin, app: App) -> None:
    """Lift a suspension."""
    await _lift(app, admin, "suspended", user_id)


@router.delete("/age-refusals", status_code=204)
async def clear_age_refusal(subject: Subject, admin: Admin, app: App) -> None:
    """Let a subject sign up who once gave a birth date under 18."""
    if (refusal := await app.fetch_one(SQL["age_refusal"], subject=subject)) is None:
        raise NotFound
    await _lift(app, admin, "underage", refusal.person)


@router.get("/bans")
async def list_bans(_: Admin, app: App, limit: Limit = 50, cursor: Cursor = None) -> Bans:
    """Bans in force, oldest first."""
    bans, next_cursor = await _in_force(app, "banned", limit, cursor)
    return Bans.model_validate({"bans": bans, "next_cursor": next_cursor})


@router.get("/suspensions")
async def list_suspensions(
    _: Admin, app: App, limit: Limit = 50, cursor: Cursor = None
) -> Suspensions:
    """Suspensions in force, oldest first."""
    suspensions, next_cursor = await _in_force(app, "suspended", limit, cursor)
    return Suspensions.model_validate({"suspensions": suspensions, "next_cursor": next_cursor})


async def impose(db: AsyncConnection, admin: Identity, kind: Kind, person: int, why: str) -> None:
    with stretched(CLOSING_ALL_MATCHES):
        imposed = await db.execute(SQL["impose"], {"kind": kind, "person": person, "reason": why})
    if await imposed.fetchone() != (True,):
        raise NotFound
    await record(db, admin, IMPOSED[kind], person, reason=why)


async def _lift(services: Services, admin: Identity, kind: Kind, person: int) -> None:
    if (subject := await services.fetch_one(SQL["subject_of"], person=person)) is None:
        raise NotFound
    async with services.transaction() as db:
        # Recorded first, since the sanction may be all that ties this id to its subject.
        await record(db, admin, LIFTED[kind], person)
        lifted = await db.execute(SQL["lift"], {"kind": kind, "subject_hash": subject.hash})
        if await lifted.fetchone() != (True,):
            raise psycopg.Rollback


async def _in_force(
    services: Services, kind: Kind, limit: int, cursor: str | None
) -> tuple[list[dict[str, object]], str | None]:
    start = position(cursor, OLDEST)
    rows = await services.fetch(SQL["sanctions"], kind=kind, limit=limit + 1, **start)
    rows, next_cursor = page(rows, limit, lambda row: (row.since, row.user_id))
    return [row._asdict() | {f"{kind}_at": row.since} for row in rows], next_cursor

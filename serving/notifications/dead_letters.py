"""The admins' view of pushes that were given up."""

from datetime import datetime
from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Path
from pydantic import BaseModel

from infra.store.postgres import load_queries
from serving.admin import audit
from serving.auth.authenticator import Identity
from serving.auth.dependencies import Admin
from serving.core.fields import LAST_ID, Id
from serving.core.paging import Bigint, Cursor, Limit, page, unpack
from serving.core.problems import NotFound
from serving.core.services import App, Services

SQL = load_queries(__file__, "pushes.sql")
REPLAY_BATCH = 10_000

router = APIRouter(prefix="/admin/dead-letters", tags=["admin"])


class Attempt(BaseModel):
    at: datetime
    outcome: str
    reason: str


class DeadLetter(BaseModel):
    id: int
    event_id: UUID
    type: str
    user_id: Id
    platform: str
    attempts: list[Attempt]


class DeadLetterPage(BaseModel):
    dead_letters: list[DeadLetter]
    next_cursor: str | None


class Replayed(BaseModel):
    replayed: int


@router.get("")
async def list_dead_letters(
    app: App, _: Admin, limit: Limit = 50, cursor: Cursor = None
) -> DeadLetterPage:
    """Pushes that were given up, oldest first, with what each attempt met."""
    after = unpack(cursor, Bigint) if cursor else 0
    found = await app.fetch(SQL["dead"], after=after, limit=limit + 1)
    rows, next_cursor = page(found, limit, lambda row: row.id)
    letters = [DeadLetter.model_validate(row, from_attributes=True) for row in rows]
    return DeadLetterPage(dead_letters=letters, next_cursor=next_cursor)


@router.post("/replay")
async def replay_dead_letters(app: App, admin: Admin) -> Replayed:
    """Queue the oldest 10,000 again. Each keeps its event id, and is checked anew."""
    return Replayed(replayed=await _replay(app, admin, 0, LAST_ID))


@router.post("/{letter_id}/replay")
async def replay_dead_letter(
    app: App, admin: Admin, letter_id: Annotated[int, Path(ge=1, le=LAST_ID)]
) -> Replayed:
    """Queue one again."""
    if not await _replay(app, admin, letter_id, letter_id):
        raise NotFound
    return Replayed(replayed=1)


async def _replay(services: Services, admin: Identity, first: int, last: int) -> int:
    async with services.transaction() as db:
        span = {"first": first, "last": last, "limit": REPLAY_BATCH}
        if count := (await db.execute(SQL["replay"], span)).rowcount:
            await audit.record(db, admin, "replay_dead_letters", count=count)
    return count

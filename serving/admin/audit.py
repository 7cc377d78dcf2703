"""The log of what admins did."""

from datetime import datetime

from fastapi import APIRouter
from psycopg.types.json import Jsonb
from pydantic import BaseModel, JsonValue

from infra.store.postgres import AsyncConnection, load_queries
from serving.auth.authenticator import Identity
from serving.auth.dependencies import Admin
from serving.core.fields import LAST_ID, Id
from serving.core.paging import Bigint, Cursor, Limit, page, unpack
from serving.core.services import App

SQL = load_queries(__file__)
router = APIRouter()


class AuditEntry(BaseModel):
    admin: str
    action: str
    user_id: Id | None
    details: dict[str, JsonValue]
    at: datetime


class AuditLog(BaseModel):
    entries: list[AuditEntry]
    next_cursor: str | None


async def record(
    db: AsyncConnection,
    admin: Identity,
    action: str,
    person: int | None = None,
    **details: str | float,
) -> None:
    """Call it in the transaction of the action. `details` hold no text that a user wrote."""
    entry = {"admin": admin.subject, "action": action, "person": person, "details": Jsonb(details)}
    await db.execute(SQL["audit"], entry)


@router.get("/audit")
async def read_audit_log(
    _: Admin, app: App, user_id: Id | None = None, limit: Limit = 50, cursor: Cursor = None
) -> AuditLog:
    """What admins did, latest first; with `user_id`, to one person, under any of their ids."""
    before = unpack(cursor, Bigint) if cursor else LAST_ID
    query = SQL["audit_log_about" if user_id else "audit_log"]
    rows = await app.fetch(query, person=user_id, before=before, limit=limit + 1)
    rows, next_cursor = page(rows, limit, lambda row: row.id)
    return AuditLog(entries=[AuditEntry(**row._asdict()) for row in rows], next_cursor=next_cursor)

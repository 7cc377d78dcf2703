"""Finding an account, and boosting it."""

from datetime import datetime
from typing import Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from infra.store.postgres import load_queries
from serving.admin.audit import record
from serving.auth.dependencies import Admin
from serving.core.fields import Id, Storable
from serving.core.problems import NotFound
from serving.core.services import App
from serving.profiles.rules import MAX_SUBJECT

SQL = load_queries(__file__)
router = APIRouter(prefix="/users")


class Account(BaseModel):
    user_id: Id
    name: str
    status: Literal["active", "banned"]
    paused: bool
    created_at: datetime


class BoostIn(BaseModel):
    factor: float = Field(default=2, ge=1.1, le=10)
    minutes: int = Field(default=24 * 60, ge=1, le=30 * 24 * 60)


class Boost(BaseModel):
    factor: float
    expires_at: datetime


@router.get("")
async def find_account(
    subject: Annotated[str, Query(max_length=MAX_SUBJECT), Storable], _: Admin, app: App
) -> Account:
    """The account of a subject at your identity provider."""
    if (row := await app.fetch_one(SQL["account"], subject=subject)) is None:
        raise NotFound
    return Account(**row._asdict())


@router.post("/{user_id}/boost")
async def start_boost(user_id: Id, boost: BoostIn, admin: Admin, app: App) -> Boost:
    """Show a person more in the decks that are built while it lasts. It replaces their last."""
    async with app.transaction() as db:
        started = await db.execute(SQL["boost"], {"person": user_id, **boost.model_dump()})
        if (row := await started.fetchone()) is None:
            raise NotFound
        await record(db, admin, "boost", user_id, **boost.model_dump())
    return Boost(factor=boost.factor, expires_at=row[0])


@router.delete("/{user_id}/boost", status_code=204)
async def end_boost(user_id: Id, admin: Admin, app: App) -> None:
    """End a person's boost, if they have one."""
    async with app.transaction() as db:
        if (await db.execute(SQL["end_boost"], {"person": user_id})).rowcount:
            await record(db, admin, "end_boost", user_id)

"""Finding a person, looking at them, and boosting them."""

from datetime import datetime
from typing import Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from infra.store.postgres import load_queries
from serving.admin.audit import record
from serving.auth.dependencies import Admin
from serving.auth.subjects import MAX_SUBJECT
from serving.core.fields import Id, Storable
from serving.core.problems import NotFound
from serving.core.services import App
from serving.photos.links import Links, Photo
from serving.profiles.attributes import Attributes

SQL = load_queries(__file__)
router = APIRouter(prefix="/users")

Subject = Annotated[str, Query(max_length=MAX_SUBJECT), Storable]


class Account(BaseModel):
    user_id: Id
    name: str
    status: Literal["active", "suspended", "banned"]
    paused: bool
    created_at: datetime


class Shown(BaseModel):
    """What a person shows to others. It is blank for a deleted account that had no match."""

    name: str = ""
    age: int | None = None
    bio: str = ""
    interests: list[str] = []
    attributes: Attributes = Field(default={})
    photos: list[Photo]


class PresentAccount(Shown):
    user_id: Id
    subject: str
    paused: bool
    created_at: datetime


class Person(BaseModel):
    account: PresentAccount | None = Field(description="Null while they have none.")
    banned_for: str | None
    suspended_for: str | None


class BoostIn(BaseModel):
    factor: float = Field(default=2, ge=1.1, le=10)
    minutes: int = Field(default=24 * 60, ge=1, le=30 * 24 * 60)


class Boost(BaseModel):
    factor: float
    expires_at: datetime


@router.get("")
async def find_account(subject: Subject, _: Admin, app: App) -> Account:
    """The account of a subject at your identity provider."""
    if (row := await app.fetch_one(SQL["account"], subject=subject)) is None:
        raise NotFound
    return Account(**row._asdict())


@router.get("/{user_id}")
async def read_person(user_id: Id, _: Admin, app: App) -> Person:
    """The person behind an id as they are now, even if they have made a new account since."""
    if (row := await app.fetch_one(SQL["person"], person=user_id)) is None:
        raise NotFound
    account = None
    if row.user_id:
        photos = app.shared(Links).photos(row.photo_ids)
        account = PresentAccount.model_validate(row._asdict() | row.shown | {"photos": photos})
    return Person(account=account, banned_for=row.banned_for, suspended_for=row.suspended_for)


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

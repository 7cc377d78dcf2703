"""All of one person's data. The models describe the JSON that the `export` query writes."""

from datetime import datetime
from operator import itemgetter
from typing import Literal

import msgspec
from pydantic import BaseModel

from features.vocabulary import Decision
from infra.store.postgres import load_queries
from serving.core.fields import Id
from serving.core.services import Services
from serving.profiles import store
from serving.profiles.schemas import Profile

SQL = load_queries(__file__)


class OwnAccount(BaseModel):
    subject: str
    created_at: datetime
    last_active_at: datetime
    banned_at: datetime | None
    suspended_at: datetime | None
    gender_changed_at: list[datetime]
    removed_texts: list[str]


class OwnSwipe(BaseModel):
    target_id: Id
    decision: Literal["like", "pass", "super", "undone"]
    swiped_at: datetime


class OwnPlan(BaseModel):
    plan: str
    until: datetime | None


class OwnMatch(BaseModel):
    """A closed match has no `user_id`."""

    match_id: Id
    user_id: Id | None
    matched_at: datetime


class OwnMessage(BaseModel):
    match_id: Id
    text: str
    sent_at: datetime
    status: str


class OwnBlock(BaseModel):
    user_id: Id
    active: bool
    changed_at: datetime


class OwnReport(BaseModel):
    user_id: Id
    reason: str
    details: str
    created_at: datetime


class OwnDevice(BaseModel):
    token: str
    platform: str
    registered_at: datetime


class OwnBoost(BaseModel):
    factor: float
    expires_at: datetime


class Export(BaseModel):
    profile: Profile
    account: OwnAccount
    swipes: list[OwnSwipe]
    plans: list[OwnPlan]
    matches: list[OwnMatch]
    messages: list[OwnMessage]
    blocks: list[OwnBlock]
    reports: list[OwnReport]
    devices: list[OwnDevice]
    boosts: list[OwnBoost]


async def export_json(services: Services, person: int) -> str:
    profile = await store.read(services, person, with_retired=True)
    parts = {"profile": profile.model_dump_json(), "swipes": await _swipes_json(services, person)}
    (row,) = await services.fetch(SQL["export"], person=person, **parts)
    return row.json


async def _swipes_json(services: Services, person: int) -> str:
    names = [decision.name.lower() for decision in Decision]
    swipes = [
        {"target_id": str(target), "swiped_at": at, "decision": names[decision]}
        async for page in services.swipes.history(person)
        for target, decision, at in page
    ]
    return msgspec.json.encode(sorted(swipes, key=itemgetter("swiped_at"))).decode()

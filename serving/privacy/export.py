"""All of one person's data. The models only describe the JSON: they would be slow to write it."""

from collections.abc import AsyncIterator
from datetime import date, datetime
from operator import itemgetter
from typing import Any, Literal

import msgspec
from pydantic import BaseModel

from features.vocabulary import Decision
from infra.store.postgres import load_queries
from serving.core.fields import Id
from serving.core.services import Services
from serving.core.turns import Turns
from serving.notifications import choices
from serving.profiles import store
from serving.profiles.schemas import Profile

SQL = load_queries(__file__)
MESSAGES_PER_PAGE = 1000
QUEUE_SECONDS = 10

Page = list[dict[str, Any]]


class OwnAccount(BaseModel):
    subject: str
    created_at: datetime
    last_active_at: datetime
    banned_at: datetime | None
    suspended_at: datetime | None
    gender_changed_at: list[datetime]
    removed_texts: list[str]
    sent_cards: list[dict[str, Any]]  # the profile as it was at recent super likes
    vector: str | None  # from `import vectors`: little-endian float32s, in base64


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


class OwnDay(BaseModel):
    """A UTC day on which the person used the app, and the H3 area of about 250 km² they were in."""

    day: date
    area: str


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
    notifications: choices.PushChoices
    boosts: list[OwnBoost]
    active_days: list[OwnDay]


async def export_json(services: Services, person: int) -> bytes:
    """One at a time for each person, since all of it is held in memory."""
    turns = services.shared(_turns)
    await turns.take(person)
    try:
        return msgspec.json.encode(await _parts(services, person))
    finally:
        turns.give_back(person)


def _turns(_: Services) -> Turns:
    return Turns(1, QUEUE_SECONDS)


async def _parts(services: Services, person: int) -> dict[str, Any]:
    profile = await store.read(services, person, with_retired=True)
    (row,) = await services.fetch(SQL["export"], person=person)
    return {
        "profile": msgspec.Raw(profile.model_dump_json()),
        **msgspec.json.decode(row.json, type=dict[str, msgspec.Raw]),
        "notifications": (await choices.read(services, person)).model_dump(),
        "swipes": await _oldest_first(_swipes(services, person), "swiped_at"),
        "messages": await _oldest_first(_messages(services, person), "sent_at"),
    }


async def _oldest_first(pages: AsyncIterator[Page], time: str) -> msgspec.Raw:
    """Each page is encoded as it comes, so that other requests run in between."""
    entries: list[tuple[float, bytes]] = []
    async for page in pages:
        entries += ((entry[time].timestamp(), msgspec.json.encode(entry)) for entry in page)
    entries.sort(key=itemgetter(0))
    return msgspec.Raw(b"[%b]" % b",".join(map(itemgetter(1), entries)))


async def _swipes(services: Services, person: int) -> AsyncIterator[Page]:
    names = [decision.name.lower() for decision in Decision]
    async for page in services.swipes.history(person):
        yield [
            {"target_id": str(target), "swiped_at": at, "decision": names[decision]}
            for target, decision, at in page
        ]


async def _messages(services: Services, person: int) -> AsyncIterator[Page]:
    place = {"person": person, "limit": MESSAGES_PER_PAGE, "match_id": 0, "after": ""}
    while rows := await services.fetch(SQL["own_messages"], **place):
        yield [
            {"match_id": str(match_id), "text": text, "sent_at": sent_at, "status": status}
            for match_id, _, text, sent_at, status in rows
        ]
        place |= {"match_id": rows[-1].match_id, "after": rows[-1].client_msg_id}

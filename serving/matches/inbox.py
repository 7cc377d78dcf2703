"""Reading the inbox: whole, by what changed, or one match."""

from datetime import datetime
from typing import Any, NamedTuple

from pydantic import BaseModel, Field

from infra.store.postgres import load_queries
from serving.chat.schemas import Message
from serving.core.fields import LAST_ID, Id
from serving.core.paging import NEWEST, Bigint, Moment, pack, page, unpack
from serving.core.problems import NotFound
from serving.core.services import Services
from serving.matches import marks
from serving.matches.marks import Mark, Xid
from serving.profiles.cards import Card, card_columns, make_card

SQL = load_queries(__file__)
ONE, ACTIVE, CHANGED = (
    SQL["entries"].format(chosen=SQL[name], order=order, card=card_columns(SQL["distance"]))
    for name, order in (("one", "xid"), ("active", "active_at"), ("changed", "xid"))
)


class Position(NamedTuple):
    """A cursor. Every page gives the mark taken before the first, so what moves is seen next."""

    now: Mark
    then: Mark | None  # with one, the pages hold what changed since
    place: Moment | Xid = NEWEST  # in the order of activity, or of changes
    match_id: Bigint = 0
    resync: bool = False


class Match(BaseModel):
    match_id: Id
    user: Card
    matched_at: datetime
    last_message: Message | None
    unread: int
    their_read_seq: int
    is_new: bool = Field(description="It has no message, and you have never marked it read.")


class Inbox(BaseModel):
    matches: list[Match]
    closed: list[Id]
    next_cursor: str | None
    since: str
    resync: bool = Field(
        description="The server may have lost changes that you hold. Replace your matches with"
        " these pages, and fetch their messages anew."
    )


async def read_inbox(
    services: Services, viewer: int, limit: int, cursor: str | None, since: str | None
) -> Inbox:
    at = unpack(cursor, Position) if cursor else await _start(services, viewer, since)
    rows, next_cursor = page(
        await _rows(services, viewer, at, limit + 1),
        limit,
        lambda row: at._replace(place=row.xid if at.then else row.active_at, match_id=row.match_id),
    )
    rows.sort(key=lambda row: (row.active_at, row.match_id), reverse=True)
    return Inbox(
        matches=[_match(services, row) for row in rows if row.other],
        closed=[row.match_id for row in rows if not row.other],
        next_cursor=next_cursor,
        since=pack(at.now),
        resync=at.resync,
    )


async def _start(services: Services, viewer: int, since: str | None) -> Position:
    now, then = await marks.take(services, viewer), unpack(since, Mark) if since else None
    if then is None or await marks.still_holds(services, viewer, then, now):
        return Position(now, then)
    return Position(now, Mark(now.cluster, newest=0, running=[]), resync=True)


async def _rows(services: Services, viewer: int, at: Position, limit: int) -> list[Any]:
    """A place in the other order, as the cursors of 0.1.0 hold for changes, means the top."""
    values = {"viewer": viewer, "match_id": at.match_id, "limit": limit}
    if at.then is None:
        moment = at.place if isinstance(at.place, datetime) else NEWEST
        return await services.fetch(ACTIVE, place=moment, **values)
    xid = at.place if isinstance(at.place, int) else LAST_ID
    return await services.fetch(CHANGED, place=xid, **at.then._asdict(), **values)


async def read_match(services: Services, viewer: int, match_id: int) -> Match:
    if row := await services.fetch_one(ONE, viewer=viewer, match_id=match_id):
        return _match(services, row)
    raise NotFound


async def close(services: Services, viewer: int, match_id: int) -> None:
    if not await services.fetch(SQL["unmatch"], viewer=viewer, match_id=match_id):
        raise NotFound


def _match(services: Services, row: Any) -> Match:
    return Match(
        match_id=row.match_id,
        user=make_card(services, row, is_match=True),
        matched_at=row.matched_at,
        last_message=Message.model_validate(row, from_attributes=True) if row.seq else None,
        unread=row.unread,
        their_read_seq=row.their_read_seq,
        is_new=row.is_new,
    )

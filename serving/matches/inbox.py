"""Reading the inbox: whole, by what changed, or one match."""

from datetime import datetime
from typing import Annotated, Any, NamedTuple

import msgspec
from pydantic import BaseModel

from infra.store.postgres import load_queries
from serving.chat.schemas import Message
from serving.core.fields import LAST_ID, Id
from serving.core.paging import NEWEST, Bigint, Moment, pack, page, unpack
from serving.core.problems import NotFound
from serving.core.services import Services
from serving.profiles.cards import Card, card_columns, make_card

SQL = load_queries(__file__)
ONE, ACTIVE, CHANGED = (
    SQL["entries"].format(chosen=SQL[name], card=card_columns(SQL["distance"]))
    for name in ("one", "active", "changed")
)

Xid = Annotated[int, msgspec.Meta(ge=0, le=LAST_ID)]


class Mark(NamedTuple):
    """A `since` token: see the query `mark`."""

    cluster: Bigint
    newest: Xid
    running: list[Xid]


class Match(BaseModel):
    match_id: Id
    user: Card
    matched_at: datetime
    last_message: Message | None
    unread: int
    their_read_seq: int


class Inbox(BaseModel):
    matches: list[Match]
    closed: list[Id]
    next_cursor: str | None
    since: str


async def read_inbox(
    services: Services, viewer: int, limit: int, cursor: str | None, since: str | None
) -> Inbox:
    """Every page gives the mark taken before the first, so what moves meanwhile is seen next."""
    if cursor:
        shape = tuple[Mark, Mark | None, Moment, Bigint]
        now, then, active_at, match_id = unpack(cursor, shape)
    else:
        (row,) = await services.fetch(SQL["mark"], viewer=viewer)
        now, then, active_at, match_id = Mark(*row), since and unpack(since, Mark), NEWEST, 0
    place = {"viewer": viewer, "active_at": active_at, "match_id": match_id, "limit": limit + 1}
    if not then:
        rows = await services.fetch(ACTIVE, **place)
    elif then.cluster == now.cluster:
        rows = await services.fetch(CHANGED, newest=then.newest, running=then.running, **place)
    else:  # another cluster's xids mean nothing here, so everything counts as changed
        rows = await services.fetch(CHANGED, newest=0, running=[], **place)
    rows, next_cursor = page(rows, limit, lambda r: (now, then or None, r.active_at, r.match_id))
    return Inbox(
        matches=[_match(services, row) for row in rows if row.other],
        closed=[row.match_id for row in rows if not row.other],
        next_cursor=next_cursor,
        since=pack(now),
    )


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
        user=make_card(services, row),
        matched_at=row.matched_at,
        last_message=Message.model_validate(row, from_attributes=True) if row.seq else None,
        unread=row.unread,
        their_read_seq=row.their_read_seq,
    )

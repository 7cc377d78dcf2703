"""Paging through a conversation, and recording how far it has been read."""

from typing import Annotated

import msgspec

from infra.store.postgres import load_queries
from serving.chat.schemas import MAX_SEQ, Message, MessagePage, ReadPosition
from serving.core.paging import page, unpack
from serving.core.problems import NotFound
from serving.core.services import Services

SQL = load_queries(__file__)
FORWARDS, BACKWARDS = (SQL["page"].format(order=order) for order in ("ASC", "DESC"))

Bound = Annotated[int, msgspec.Meta(ge=0, le=MAX_SEQ)] | None
Span = tuple[int | None, int | None]
"""Only messages after the first seq and before the second. With no first, the latest of them."""


def span_of(cursor: str) -> Span:
    return unpack(cursor, tuple[Bound, Bound])


async def read_page(
    services: Services, viewer: int, match_id: int, span: Span, limit: int
) -> MessagePage:
    after, before = span
    forwards = after is not None
    rows = await services.fetch(
        FORWARDS if forwards else BACKWARDS,
        viewer=viewer,
        match_id=match_id,
        after=after or 0,
        before=MAX_SEQ if before is None else before,
        limit=limit + 1,
    )
    if not rows:
        raise NotFound
    rows, next_cursor = page(
        [row for row in rows if row.seq is not None],
        limit,
        lambda last: (last.seq, before) if forwards else (None, last.seq),
    )
    messages = [Message.model_validate(row, from_attributes=True) for row in rows]
    return MessagePage(messages=messages if forwards else messages[::-1], next_cursor=next_cursor)


async def mark_read(services: Services, viewer: int, match_id: int, seq: int) -> ReadPosition:
    if row := await services.fetch_one(SQL["read"], viewer=viewer, match_id=match_id, seq=seq):
        return ReadPosition(read_seq=row.read_seq, unread=row.unread)
    raise NotFound

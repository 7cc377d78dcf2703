"""The admins' queue of held messages."""

from fastapi import APIRouter
from pydantic import BaseModel

from infra.store.postgres import load_queries
from serving.admin import audit
from serving.auth.authenticator import Identity
from serving.auth.dependencies import Admin
from serving.chat.schemas import Message, Receipt, Seq
from serving.core.fields import Id
from serving.core.paging import OLDEST, Bigint, Cursor, Limit, Moment, page, unpack
from serving.core.problems import NotFound
from serving.core.services import App, Services

SQL = load_queries(__file__)
START = OLDEST, 0, 0

router = APIRouter(prefix="/admin/held-messages", tags=["admin"])


class HeldMessage(Message):
    match_id: Id
    reason: str


class HeldPage(BaseModel):
    messages: list[HeldMessage]
    next_cursor: str | None


@router.get("")
async def list_held(app: App, _: Admin, limit: Limit = 50, cursor: Cursor = None) -> HeldPage:
    """Messages that wait for review, oldest first."""
    sent_at, match_id, seq = unpack(cursor, tuple[Moment, Bigint, Bigint]) if cursor else START
    found = await app.fetch(
        SQL["held"], sent_at=sent_at, match_id=match_id, seq=seq, limit=limit + 1
    )
    rows, next_cursor = page(found, limit, lambda row: (row.sent_at, row.match_id, row.seq))
    messages = [HeldMessage.model_validate(row, from_attributes=True) for row in rows]
    return HeldPage(messages=messages, next_cursor=next_cursor)


@router.post("/{match_id}/{seq}/release")
async def release_message(app: App, admin: Admin, match_id: Id, seq: Seq) -> Receipt:
    """Deliver it under a new `seq`. If its match has closed, it is rejected instead."""
    return await _review(app, admin, match_id, seq, deliver=True)


@router.post("/{match_id}/{seq}/reject")
async def reject_message(app: App, admin: Admin, match_id: Id, seq: Seq) -> Receipt:
    """Never deliver it. Its sender sees it as rejected."""
    return await _review(app, admin, match_id, seq, deliver=False)


async def _review(
    services: Services, admin: Identity, match_id: int, seq: int, *, deliver: bool
) -> Receipt:
    async with services.transaction() as db:
        reviewed = await db.execute(
            SQL["review"], {"match_id": match_id, "seq": seq, "deliver": deliver}
        )
        if (row := await reviewed.fetchone()) is None:
            raise NotFound
        new_seq, sent_at, status, sender = row
        action = "release_message" if status == "delivered" else "reject_message"
        await audit.record(db, admin, action, sender, match_id=str(match_id), seq=new_seq)
    return Receipt(seq=new_seq, sent_at=sent_at, status=status)

"""The one queue of all that waits for a moderator."""

from datetime import datetime
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from infra.store.postgres import load_queries
from serving.admin.content import HeldContent, held_content
from serving.admin.reports import Report, report
from serving.auth.dependencies import Admin
from serving.chat.review import HeldMessage
from serving.core.app_file import app_file
from serving.core.fields import Id
from serving.core.paging import OLDEST, Bigint, Cursor, Moment, page, unpack
from serving.core.services import App, Services

SQL = load_queries(__file__, "queue.sql")
router = APIRouter()

START = {"at": OLDEST, "id": 0, "seq": 0}


class Case(BaseModel):
    """Of `report`, `message` and `content`, the one that `kind` names is set."""

    kind: Literal["report", "message", "content"]
    user_id: Id = Field(description="Whom it is about.")
    reason: str
    grave: bool
    since: datetime
    report: Report | None = None
    message: HeldMessage | None = None
    content: HeldContent | None = None


class Queue(BaseModel):
    cases: list[Case]
    next_cursor: str | None


@router.get("/queue")
async def read_queue(
    _: Admin, app: App, limit: Annotated[int, Query(ge=1, le=100)] = 20, cursor: Cursor = None
) -> Queue:
    """Open reports, held messages and held profile content: the grave first, then the oldest."""
    among_grave, start = True, START
    if cursor:
        among_grave, *place = unpack(cursor, tuple[bool, Moment, Bigint, Bigint])
        start = dict(zip(START, place, strict=True))
    asked = {"grave": app_file(app).grave_reasons, "limit": limit + 1}
    rows = await app.fetch(SQL["grave"], **asked, **start) if among_grave else []
    if len(rows) <= limit:
        rows += await app.fetch(SQL["others"], **asked, **(START if among_grave else start))
    rows, next_cursor = page(rows, limit, lambda row: (row.grave, row.since, row.id, row.seq))
    return Queue(cases=[_case(app, row) for row in rows], next_cursor=next_cursor)


def _case(services: Services, row: Any) -> Case:
    detail: BaseModel
    match row.kind:
        case "report":
            detail = report(services, row.detail)
        case "content":
            detail = held_content(services, row.detail)
        case _:
            detail = HeldMessage.model_validate(row.detail | {"sender_id": row.user_id})
    return Case.model_validate(row._asdict() | {row.kind: detail})

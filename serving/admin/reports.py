"""Reading and resolving reports."""

from collections.abc import Mapping
from datetime import datetime
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from infra.store.postgres import load_queries
from serving.admin.accounts import Shown
from serving.admin.audit import record
from serving.admin.sanctions import impose
from serving.auth.dependencies import Admin
from serving.core.app_file import app_file
from serving.core.fields import Id
from serving.core.paging import OLDEST, Cursor, page, position
from serving.core.problems import NotFound
from serving.core.services import App, Services
from serving.photos.links import Links

SQL = load_queries(__file__)
router = APIRouter(prefix="/reports")

Resolution = Literal["upheld", "dismissed"]


class QuotedMessage(BaseModel):
    seq: int
    sender: Literal["reporter", "reported"]
    text: str
    sent_at: datetime
    status: str


class Evidence(Shown):
    """The reported person, and the conversation, as they were at the report."""

    messages: list[QuotedMessage]
    sent_cards: list[Shown] = Field(description="As they were at each super like to the reporter.")


class Report(BaseModel):
    report_id: Id
    reporter_id: Id | None
    reported_id: Id
    reason: str
    details: str
    created_at: datetime
    resolution: Resolution | None
    evidence: Evidence


class Reports(BaseModel):
    reports: list[Report]
    next_cursor: str | None


class Verdict(BaseModel):
    resolution: Resolution


@router.get("")
async def list_reports(
    _: Admin,
    app: App,
    user_id: Id | None = None,
    limit: Annotated[int, Query(ge=1, le=100)] = 20,
    cursor: Cursor = None,
) -> Reports:
    """Open reports, oldest first; with `user_id`, all about one person, under any id."""
    query = SQL["reports_about" if user_id else "open_reports"]
    rows = await app.fetch(query, person=user_id, limit=limit + 1, **position(cursor, OLDEST))
    rows, next_cursor = page(rows, limit, lambda row: (row.created_at, row.id))
    return Reports(reports=[report(app, row._asdict()) for row in rows], next_cursor=next_cursor)


@router.post("/{report_id}/resolve", status_code=204)
async def resolve_report(report_id: Id, verdict: Verdict, admin: Admin, app: App) -> None:
    """Take a report out of the queue. Upholding one with a grave reason suspends the person."""
    resolution = verdict.resolution
    this = {"report": report_id, "resolution": resolution}
    async with app.transaction() as db:
        await db.execute(SQL["lock_reported"], this)
        if (row := await (await db.execute(SQL["lock_report"], this)).fetchone()) is None:
            raise NotFound
        reported, reason, before = row
        await db.execute(SQL["resolve"], this)
        await record(
            db, admin, "resolve", reported, report_id=str(report_id), resolution=resolution
        )
        is_newly_upheld = resolution == "upheld" and before != "upheld"
        if is_newly_upheld and reason in app_file(app).grave_reasons:
            await impose(db, admin, "suspended", reported, reason)


def report(services: Services, row: Mapping[str, Any]) -> Report:
    def with_photos(shown: Mapping[str, Any]) -> dict[str, Any]:
        return {**shown, "photos": services.shared(Links).photos(shown["photo_ids"])}

    # The evidence of a report from 0.1.0 has neither of these.
    evidence = {"photo_ids": row["photo_ids"], "sent_cards": []} | row["evidence"]
    evidence["sent_cards"] = list(map(with_photos, evidence["sent_cards"]))
    ids = {"report_id": row["id"], "reporter_id": row["reporter"], "reported_id": row["reported"]}
    return Report.model_validate({**row, **ids, "evidence": with_photos(evidence)})

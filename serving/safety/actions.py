"""What one person can do about another."""

from infra.store.postgres import load_queries
from serving.core.paging import NEWEST, page, position
from serving.core.problems import NotFound
from serving.core.services import Services
from serving.safety.schemas import Block, Blocks, ReportIn, ReportReceipt

SQL = load_queries(__file__)

EVIDENCE_MESSAGES = 200


async def block(services: Services, actor: int, other: int) -> None:
    await _reach(services, actor, other)
    await services.fetch(SQL["block"], actor=actor, other=other)


async def unblock(services: Services, actor: int, other: int) -> None:
    await _reach(services, actor, other)
    await services.fetch(SQL["unblock"], actor=actor, other=other)


async def list_blocks(services: Services, actor: int, limit: int, cursor: str | None) -> Blocks:
    start = position(cursor, NEWEST)
    rows = await services.fetch(SQL["blocks"], actor=actor, limit=limit + 1, **start)
    rows, next_cursor = page(rows, limit, lambda row: (row.blocked_at, row.user_id))
    return Blocks(blocks=[Block(**row._asdict()) for row in rows], next_cursor=next_cursor)


async def report(services: Services, actor: int, other: int, complaint: ReportIn) -> ReportReceipt:
    await _reach(services, actor, other)
    pair = {"actor": actor, "other": other}
    said = {"reason": complaint.reason, "details": complaint.details or ""}
    async with services.transaction() as db:
        await db.execute(SQL["block"], pair)
        filed = await db.execute(SQL["report"], pair | said | {"messages": EVIDENCE_MESSAGES})
        if (row := await filed.fetchone()) is None:
            raise NotFound
    return ReportReceipt(report_id=row[0])


async def _reach(services: Services, actor: int, other: int) -> None:
    if not await services.fetch(SQL["reachable"], actor=actor, other=other):
        raise NotFound

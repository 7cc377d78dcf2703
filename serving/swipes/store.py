"""The swipe path's statements. Each is a transaction of its own."""

from collections.abc import Iterable, Sequence
from typing import Any

from infra.store.postgres import load_queries
from serving.core import arrays
from serving.core.services import Services
from serving.swipes.swipe import Swipe

SQL = load_queries(__file__)


async def record(services: Services, swipes: Sequence[Swipe]) -> None:
    """Commit the swipes, and note on each what Postgres made of it."""
    rows = [(s.swiper, s.target, s.decision, s.client_time, *s.origin) for s in swipes]
    for place, refusal, standing, liked_back in await _fetch(services, "record", _columns(rows)):
        swipe = swipes[place - 1]
        swipe.refusal, swipe.decision, swipe.liked_back = refusal, standing, liked_back


async def undo(services: Services, swipe: Swipe) -> None:
    parameters = swipe.swiper, swipe.target, swipe.client_time
    ((swipe.refusal, swipe.decision),) = await _fetch(services, "undo", parameters)


async def make_matches(
    services: Services, pairs: Iterable[tuple[int, int]]
) -> dict[tuple[int, int], int]:
    """The id of each pair's active match, new or not, under both orders of the pair."""
    matches = {}
    for low, high, match_id in await _fetch(services, "make_matches", _columns(pairs)):
        matches[low, high] = matches[high, low] = match_id
    return matches


def _columns(rows: Iterable[Sequence[int | None]]) -> list[str]:
    return [arrays.literal(column) for column in zip(*rows, strict=True)]


async def _fetch(services: Services, query: str, parameters: Sequence[Any]) -> list[Any]:
    async with services.pool.connection() as db:
        return await (await db.execute(SQL[query], parameters)).fetchall()

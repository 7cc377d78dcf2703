"""Who likes a person and is still unanswered."""

import base64
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from cryptography.fernet import Fernet, InvalidToken

from features.vocabulary import Decision
from infra.app.file import Plan
from infra.store import arrays
from infra.store.postgres import load_queries
from infra.store.swipes.interface import Like
from serving.auth import tokens
from serving.core import paging
from serving.core.problems import Invalid
from serving.core.services import Services
from serving.plans.allowances import day_of
from serving.plans.subscriptions import plan_of
from serving.profiles.cards import CARD_COLUMNS, Card, make_card
from serving.swipes.schemas import Likes

SQL = load_queries(__file__)
CARDS = SQL["likers_cards"].format(card_columns=CARD_COLUMNS)
MAX_TOTAL = 1000  # each like that is counted has to be checked, so a star's count stops here
MAX_SKIPPED = 1000  # likes that one search passes over, from people who cannot be shown
MAX_RECALLED = 1000  # of the viewer's own swipes, to find today's passes among

Position = tuple[datetime, int]  # a like's time and swiper


class Found(NamedTuple):
    likes: list[Like]
    rest: Position | None  # where to go on, if there may be more


class Seal:
    """Encrypts cursors. One holds the time of a like, which the person liked is never shown."""

    def __init__(self, services: Services) -> None:
        key = tokens.key_for("likes", services.settings)
        self._fernet = Fernet(base64.urlsafe_b64encode(key))

    def close(self, position: Position) -> str:
        return self._fernet.encrypt(paging.pack(position).encode()).decode()

    def open(self, sealed: str) -> Position:
        try:
            cursor = self._fernet.decrypt(sealed.encode()).decode()
        except InvalidToken:
            raise Invalid("Send back the cursor from an earlier reply, unchanged.") from None
        return paging.unpack(cursor, tuple[paging.Moment, paging.Bigint])


async def page(services: Services, viewer: int, limit: int, cursor: str | None) -> Likes:
    seal = services.shared(Seal)
    start = seal.open(cursor) if cursor else None
    plan = await plan_of(services, viewer)
    newest = await _counted(services, viewer, plan, max(MAX_TOTAL, limit))
    counted, shown = _first(newest, MAX_TOTAL), Found([], None)
    if plan.see_likes:
        shown = await _search(services, viewer, limit, start) if start else _first(newest, limit)
    return Likes(
        cards=await _cards(services, viewer, shown.likes),
        total=len(counted.likes),
        total_is_capped=counted.rest is not None,
        next_cursor=seal.close(shown.rest) if shown.rest else None,
    )


async def count_waiting(services: Services, viewer: int, most: int = 100) -> int:
    plan = await plan_of(services, viewer)
    return len((await _counted(services, viewer, plan, most)).likes)


async def card_of(services: Services, viewer: int, other: int) -> Card | None:
    """As `page` would show someone whom the viewer has not swiped, if it would."""
    likes = await _showable(services, viewer, await _likes_from(services, viewer, [other]))
    return next(iter(await _cards(services, viewer, likes)), None)


async def super_likers(services: Services, viewer: int, among: Sequence[int]) -> set[int]:
    likes = await _likes_from(services, viewer, among)
    return {like.swiper for like in likes if like.decision == Decision.SUPER}


async def _counted(services: Services, viewer: int, plan: Plan, most: int) -> Found:
    found = await _search(services, viewer, most, only_counted=not plan.see_likes)
    if plan.see_likes or not plan.undo:
        return found
    # Or else the viewer could pass on a card, see the count fall, undo, and like.
    return _first(Found(found.likes + await _passed_today(services, viewer), found.rest), most)


async def _passed_today(services: Services, viewer: int) -> list[Like]:
    """The likes that the viewer has answered with a pass."""
    today, latest = day_of(datetime.now(UTC)), await services.swipes.latest(viewer, MAX_RECALLED)
    passed = [who for who, what, at in latest if what == Decision.PASS and day_of(at) == today]
    likes = await _likes_from(services, viewer, passed)
    return await _showable(services, viewer, likes, only_counted=True)


async def _likes_from(services: Services, viewer: int, among: Sequence[int]) -> list[Like]:
    theirs = await services.swipes.standing([(other, viewer) for other in among]) if among else {}
    return [
        Like(other, swipe.decision, swipe.swiped_at, swipe.distance_km)
        for (other, _), swipe in theirs.items()
        if swipe.is_like
    ]


async def _showable(
    services: Services, viewer: int, likes: list[Like], only_counted: bool = False
) -> list[Like]:
    if not likes:
        return []
    likers = arrays.literal(like.swiper for like in likes)
    asked = {"viewer": viewer, "ids": likers, "only_counted": only_counted}
    (row,) = await services.fetch(SQL["showable_likers"], **asked)
    showable = set(row.ids)
    return [like for like in likes if like.swiper in showable]


async def _search(
    services: Services,
    viewer: int,
    wanted: int,
    start: Position | None = None,
    only_counted: bool = False,
) -> Found:
    """The newest likes that the viewer may be shown. The work is bounded by how many are wanted."""
    found, skipped = list[Like](), 0
    while len(found) <= wanted and skipped < MAX_SKIPPED:
        size = wanted + 1 - len(found) + skipped  # the more were skipped, the more will be
        likes = await services.swipes.waiting_likes(viewer, size, before=start)
        showable = await _showable(services, viewer, likes, only_counted)
        found += showable
        skipped += len(likes) - len(showable)
        start = _position(likes[-1]) if len(likes) == size else None
        if start is None:
            break
    return _first(Found(found, start), wanted)


def _first(found: Found, limit: int) -> Found:
    if len(found.likes) <= limit:
        return found
    return Found(found.likes[:limit], _position(found.likes[limit - 1]))


def _position(like: Like) -> Position:
    return like.swiped_at, like.swiper


async def _cards(services: Services, viewer: int, likes: list[Like]) -> list[Card]:
    """Each shows one distance for good, or the viewer could follow its owner's moves.

    It is the distance when the like was made or, for a like that has none, when it was first shown.
    """
    if not likes:
        return []
    kept = {like.swiper: like.distance_km for like in likes}
    rows = await services.fetch(CARDS, viewer=viewer, ids=arrays.literal(kept))
    await services.swipes.keep_distances(
        {(row.user_id, viewer): row.distance_km for row in rows if not kept[row.user_id]}
    )
    rows = [row._replace(distance_km=kept[row.user_id] or row.distance_km) for row in rows]
    supers = {like.swiper for like in likes if like.decision == Decision.SUPER}
    return [make_card(services, row, super_like=row.user_id in supers) for row in rows]

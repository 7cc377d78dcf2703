"""Telling people of super likes, for as long as those are waiting for an answer."""

from collections.abc import Iterable, Sequence
from typing import Any
from uuid import UUID

from features.vocabulary import Decision
from infra.store import arrays
from infra.store.postgres import AsyncConnection, load_queries
from infra.store.swipes.interface import Added
from infra.store.swipes.rule import SUPER, Action
from serving.core.services import Services

SQL = load_queries(__file__, "outbox.sql")


async def announce_super_likes(
    db: AsyncConnection, actions: Sequence[Action], results: Sequence[Added]
) -> None:
    """In the transaction that stores the actions. A retry changes nothing, so it tells nobody."""
    pairs = [
        (action.swiper, action.target)
        for action, added in zip(actions, results, strict=True)
        if action.decision == SUPER and added.is_change
    ]
    if pairs:
        await db.execute(SQL["announce_super_likes"], arrays.columns(pairs))


async def still_waiting(services: Services, rows: Iterable[Any]) -> set[UUID]:
    """The ids of the events whose super like stands unanswered, from someone who can be shown."""
    pairs = {row.event_id: (row.sender, row.recipient) for row in rows if row.type == "super_like"}
    if not pairs:
        return set()
    senders, recipients = arrays.columns(pairs.values())
    in_reach = set(await services.fetch(SQL["in_reach"], senders=senders, recipients=recipients))
    standing = await services.swipes.standing([*in_reach, *(pair[::-1] for pair in in_reach)])
    decisions = {pair: swipe.decision for pair, swipe in standing.items()}
    return {
        event_id
        for event_id, pair in pairs.items()
        if pair in in_reach
        and decisions.get(pair) == Decision.SUPER
        and decisions.get(pair[::-1], Decision.UNDONE) == Decision.UNDONE
    }

"""From the outbox to open sockets, and into the queue of pushes."""

import asyncio
from datetime import timedelta
from typing import Any

from prometheus_client import Counter

from infra.store.postgres import load_queries
from serving.core.services import Services
from serving.events.frames import publish
from serving.events.schemas import (
    Event,
    MatchEvent,
    MessageEvent,
    MessageRejectedEvent,
    ReadEvent,
    SuperLikeEvent,
    UnmatchEvent,
)
from serving.notifications import super_likes
from serving.notifications.choices import PushChoices
from serving.notifications.providers import configured
from serving.notifications.queue import LeasedQueue
from serving.plans.subscriptions import plans_of

SQL = load_queries(__file__, "outbox.sql")
EVENTS = Counter("matchdeck_events", "Attempts to publish an outbox event.", ["outcome"])
OUTBOX = LeasedQueue(
    table="outbox",
    key="event_id",
    waiting="delivered_at IS NULL",
    describe=SQL["describe"],
    size=500,
    lease=timedelta(seconds=5),
    idle_pause=0.1,
)
PRUNE_BATCH = 10_000


async def relay(services: Services) -> None:
    pushed, platforms = list(PushChoices.model_fields), list(configured(services.settings))
    async for rows in OUTBOX.batches(services, pushed=pushed, platforms=platforms):
        events = await _super_likes(services, rows)
        events += (each for row in rows for each in _in_conversation(row))
        outcome = "delivered" if await publish(services, events) else "postponed"
        EVENTS.labels(outcome).inc(len(rows))
        await services.fetch(SQL[outcome], events=[row.event_id for row in rows])


async def _super_likes(services: Services, rows: list[Any]) -> list[tuple[int, Event]]:
    waiting = await super_likes.still_waiting(services, rows)
    likes = [row for row in rows if row.event_id in waiting]
    plans = await plans_of(services, [like.recipient for like in likes]) if likes else {}
    events: list[tuple[int, Event]] = []
    for like in likes:
        who = str(like.sender) if plans[like.recipient].see_likes else None
        events.append((like.recipient, SuperLikeEvent(like.event_id, who)))
    return events


def _in_conversation(row: Any) -> list[tuple[int, Event]]:
    """A message or a read goes to its author too, for the sake of their other devices."""
    head, other = (row.event_id, str(row.match_id)), str(row.other)
    one, both = [row.recipient], [row.recipient, row.other]
    event: Event
    match row.type:
        case "unmatch":
            people, event = one, UnmatchEvent(*head)
        case _ if row.other is None:  # there is no match, or it has closed since
            return []
        case "match":
            people, event = one, MatchEvent(*head, other)
        case "message_rejected":
            people, event = one, MessageRejectedEvent(*head, row.seq, row.client_msg_id)
        case "read":
            people, event = both, ReadEvent(*head, row.seq, other)
        case _:
            message = row.seq, other, row.text, row.sent_at, row.client_msg_id
            people, event = both, MessageEvent(*head, *message, "delivered")
    return [(person, event) for person in people]


async def prune(services: Services) -> None:
    keep = services.settings.outbox_retention
    while True:
        (pruned,) = await services.fetch(SQL["prune"], keep=keep, limit=PRUNE_BATCH)
        if not any(pruned):
            await asyncio.sleep(min(60, keep.total_seconds()))

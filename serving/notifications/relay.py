"""From the outbox to open sockets, and into the queue of pushes."""

import asyncio
from collections.abc import Iterator
from datetime import timedelta
from functools import partial
from typing import Any

from prometheus_client import Counter

from infra.store.postgres import load_queries
from serving.core.services import Services
from serving.events.frames import publish
from serving.events.schemas import Event, MatchEvent, MessageEvent, ReadEvent, UnmatchEvent
from serving.notifications.polling import batches
from serving.notifications.providers import configured

SQL = load_queries(__file__, "outbox.sql")
EVENTS = Counter("matchdeck_events", "Attempts to publish an outbox event.", ["outcome"])
BATCH = 500
LEASE = timedelta(seconds=5)
PRUNE_BATCH = 10_000


async def relay(services: Services) -> None:
    platforms = list(configured(services.settings))
    claim = partial(services.fetch, SQL["claim"], limit=BATCH, lease=LEASE, platforms=platforms)
    async for events in batches(claim, BATCH, idle_pause=0.1):
        frames = (each for event in events for each in _frames(event))
        outcome = "delivered" if await publish(services, frames) else "postponed"
        EVENTS.labels(outcome).inc(len(events))
        await services.fetch(SQL[outcome], events=[event.event_id for event in events])


def _frames(row: Any) -> Iterator[tuple[int, Event]]:
    """A message or a read goes to its author too, for the sake of their other devices."""
    head, other = (row.event_id, str(row.match_id)), str(row.other)
    if row.type == "unmatch":
        yield row.recipient, UnmatchEvent(*head)
    elif row.other is None:  # the match has closed since
        return
    elif row.type == "match":
        yield row.recipient, MatchEvent(*head, other)
    else:
        event = (
            ReadEvent(*head, row.seq, other)
            if row.type == "read"
            else MessageEvent(
                *head, row.seq, other, row.text, row.sent_at, row.client_msg_id, "delivered"
            )
        )
        yield from ((row.recipient, event), (row.other, event))


async def prune(services: Services) -> None:
    keep = services.settings.outbox_retention
    while True:
        (pruned,) = await services.fetch(SQL["prune"], keep=keep, limit=PRUNE_BATCH)
        if not any(pruned):
            await asyncio.sleep(min(60, keep.total_seconds()))

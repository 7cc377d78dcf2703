"""Working through the queue of pushes: lease, send, record, and back off."""

import asyncio
import logging
import random
from contextlib import aclosing
from datetime import timedelta
from typing import Any
from uuid import UUID

import msgspec
from prometheus_client import Counter

from infra.settings import Settings
from infra.store.postgres import load_queries
from serving.core.services import Services
from serving.notifications import badges, super_likes
from serving.notifications.providers import configured
from serving.notifications.push import Provider, Push, Result
from serving.notifications.queue import LeasedQueue

log = logging.getLogger(__name__)

SQL = load_queries(__file__, "pushes.sql")
ATTEMPTS = Counter(
    "matchdeck_push_attempts", "Attempts at a push.", ["platform", "outcome", "reason"]
)
PUSHES = LeasedQueue(
    table="pushes",
    key="id",
    waiting="state = 'pending' AND platform = %(platform)s",
    describe=SQL["describe"],
    size=50,
    lease=timedelta(seconds=60),  # outlasts the wait for a place in flight, and then the send
    idle_pause=0.25,
)
BATCHES_IN_FLIGHT = 4  # so that one slow answer does not stop the queue
MOST_LIKES = 100  # in a badge; each one has to be checked, for every push
SEND_SECONDS = 15.0
FIRST_WAIT = 10  # seconds


async def send_pushes(platform: str, services: Services) -> None:
    if not (open_provider := configured(services.settings).get(platform)):
        return
    places = asyncio.Semaphore(BATCHES_IN_FLIGHT)
    async with aclosing(open_provider()) as provider, asyncio.TaskGroup() as tasks:
        async for rows in PUSHES.batches(services, platform=platform):
            await places.acquire()
            task = tasks.create_task(_send_batch(services, provider, rows))
            task.add_done_callback(lambda _: places.release())


def wait_after(attempts: int, asked: float, longest: float) -> float:
    """Seconds. They double with each attempt, and are spread so that retries do not bunch."""
    return min(longest, max(asked, FIRST_WAIT * 2 ** (attempts - 1)) * random.uniform(1, 1.25))


async def _send_batch(services: Services, provider: Provider, rows: list[Any]) -> None:
    waiting = await super_likes.still_waiting(services, rows)
    rows = [_unless_withdrawn(row, waiting) for row in rows]
    people = {row.recipient for row in rows if not row.unwanted}
    counts = {each: (await badges.count(services, each, MOST_LIKES)).total for each in people}
    results = await asyncio.gather(*(_attempt(provider, row, counts) for row in rows))
    records = [_record(services.settings, *pair) for pair in zip(rows, results, strict=True)]
    await services.fetch(SQL["settle"], records=msgspec.json.encode(records).decode())
    if reasons := {record["reason"] for record in records if record["outcome"] == "dead"}:
        log.warning("Pushes to %s became dead letters: %s", rows[0].platform, sorted(reasons))


def _unless_withdrawn(row: Any, waiting: set[UUID]) -> Any:
    is_withdrawn = row.type == "super_like" and row.event_id not in waiting
    return row._replace(unwanted="like gone") if is_withdrawn else row


async def _attempt(provider: Provider, row: Any, counts: dict[int, int]) -> Result:
    if row.unwanted:
        return Result("dropped", row.unwanted)
    push = Push(row.event_id, row.type, row.token, row.environment, counts[row.recipient])
    try:
        async with asyncio.timeout(SEND_SECONDS):
            return await provider.send(push)
    except Exception as error:  # it may have arrived, which is why a retry has the same event id
        return Result("retry", type(error).__name__)


def _record(settings: Settings, row: Any, result: Result) -> dict[str, Any]:
    exhausted = result.outcome == "retry" and row.attempts >= settings.push_attempts
    outcome = "dead" if exhausted else result.outcome
    ATTEMPTS.labels(row.platform, outcome, result.reason).inc()
    longest = settings.push_max_wait.total_seconds()
    return {
        "id": row.id,
        "lease": row.due_at,
        "outcome": outcome,
        "reason": result.reason,
        "wait": wait_after(row.attempts, result.wait, longest) if outcome == "retry" else 0,
        "invalid_since": result.invalid_since,
    }

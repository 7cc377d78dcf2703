"""Watching a queue in Postgres. NOTIFY is no use: it would make all commits take one lock."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any

BUSY_PAUSE = 0.02  # seconds; long enough for a batch to gather


async def batches(
    claim: Callable[[], Awaitable[list[Any]]], size: int, idle_pause: float
) -> AsyncIterator[list[Any]]:
    """What `claim` finds, for ever. The longer it finds nothing, the less often it is asked."""
    pause = BUSY_PAUSE
    while True:
        if rows := await claim():
            yield rows
        pause = BUSY_PAUSE if rows else min(1.5 * pause, idle_pause)
        if len(rows) < size:
            await asyncio.sleep(pause)

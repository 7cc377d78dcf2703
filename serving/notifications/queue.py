"""A table that workers take rows from under a lease: the outbox, and the pushes.

It is polled. NOTIFY is no use: it would make all commits take one lock.
"""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from infra.store.postgres import load_queries
from serving.core.services import Services

LEASE = load_queries(__file__, "queue.sql")["lease"]
BUSY_PAUSE = 0.02  # seconds; long enough for a batch to gather


@dataclass(frozen=True)
class LeasedQueue:
    table: str  # with the columns `attempts` and `due_at`
    key: str
    waiting: str  # the condition on rows that are not done with
    describe: str  # a query that gives the batch, from the rows of `{leased}`
    size: int
    lease: timedelta
    idle_pause: float  # seconds, at most

    async def claim(self, services: Services, **parameters: Any) -> list[Any]:
        query = self.describe.format(leased=LEASE.format_map(vars(self)))
        return await services.fetch(query, limit=self.size, lease=self.lease, **parameters)

    async def batches(self, services: Services, **parameters: Any) -> AsyncIterator[list[Any]]:
        """For ever. The longer the queue is empty, the less often it is asked."""
        pause = BUSY_PAUSE
        while True:
            if rows := await self.claim(services, **parameters):
                yield rows
            pause = BUSY_PAUSE if rows else min(1.5 * pause, self.idle_pause)
            if len(rows) < self.size:
                await asyncio.sleep(pause)

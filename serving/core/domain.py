"""What a domain's folder offers to the API and the worker."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

import psycopg
from fastapi import APIRouter
from redis import ResponseError

from infra.store.redis import REDIS_FAILURES
from serving.core.services import Services
from serving.core.timeouts import stretched

log = logging.getLogger(__name__)

Loop = Callable[[Services], Coroutine[Any, Any, None]]
"""Runs until it is cancelled, and is started again if it raises."""


@dataclass(frozen=True)
class Domain:
    routers: Sequence[APIRouter] = ()  # mounted under /api/v1
    pages: Sequence[APIRouter] = ()  # for browsers; mounted at the root
    api_loops: Sequence[Loop] = ()  # run in every API process
    worker_loops: Sequence[Loop] = ()  # run in every worker; several may run at once
    gauges: Sequence[Callable[[Services], Awaitable[None]]] = ()  # run at each scrape of /metrics


@asynccontextmanager
async def running(
    loops: Iterable[Loop], services: Services, *, is_background: bool = False
) -> AsyncIterator[None]:
    with stretched(None if is_background else 1):  # the tasks inherit it
        tasks = [asyncio.create_task(_supervise(loop, services)) for loop in loops]
    try:
        yield
    finally:
        # Again and again: in Python 3.11, `wait_for` can swallow a cancellation.
        while tasks := [task for task in tasks if task.cancel()]:
            await asyncio.wait(tasks, timeout=0.1)


async def _supervise(loop: Loop, services: Services) -> None:
    while True:
        try:
            return await loop(services)
        except Exception as error:
            cause = error.exceptions[0] if isinstance(error, ExceptionGroup) else error
            is_bug = not isinstance(cause, (psycopg.OperationalError, *REDIS_FAILURES))
            # Redis's own words are safe to log. Another error's could quote a person's data.
            why = str(cause) if isinstance(cause, ResponseError) else type(cause).__name__
            log.warning("%s failed (%s); restarting it", loop.__qualname__, why, exc_info=is_bug)
            await asyncio.sleep(0.5)

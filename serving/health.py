"""The routes for load balancers and for Prometheus."""

import asyncio
import logging
from contextlib import suppress
from typing import Literal

import psycopg
from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic import BaseModel

from infra.store.fitness import redis_fault_async
from infra.store.redis import REDIS_FAILURES
from serving.core.metrics import exposition
from serving.core.seldom import Seldom
from serving.core.services import App
from serving.domains import DOMAINS

seldom = Seldom(logging.getLogger(__name__))

router = APIRouter(tags=["health"])


class Alive(BaseModel):
    status: Literal["ok"] = "ok"


class Ready(BaseModel):
    status: Literal["ok", "degraded"] = "ok"
    postgres: Literal["up"] = "up"
    redis: Literal["up", "down", "unfit"]


@router.get("/healthz")
async def alive() -> Alive:
    """The process answers. This touches no store."""
    return Alive()


@router.get("/readyz")
async def ready(app: App) -> Ready:
    """200 while Postgres answers, or else 503. The API works without Redis, whether
    that is down, or unfit: it answers, but refuses our work. The log then says what to do."""
    await app.fetch("SELECT 1")
    try:
        await app.redis.client.ping()
    except REDIS_FAILURES:
        return Ready(redis="down")
    if fault := await redis_fault_async(app.redis.client):
        seldom.warning("%s", fault.advice)
        return Ready(status="degraded", redis="unfit")
    return Ready(redis="up")


@router.get("/metrics", include_in_schema=False)
async def metrics(app: App) -> Response:
    with suppress(psycopg.OperationalError):  # an outage is when the other metrics matter most
        for domain in DOMAINS:
            for measure in domain.gauges:
                await measure(app)
    return Response(await asyncio.to_thread(exposition), media_type=CONTENT_TYPE_LATEST)

"""The routes for load balancers and for Prometheus."""

import asyncio
from contextlib import suppress
from typing import Literal

import psycopg
from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic import BaseModel

from infra.store.redis import REDIS_FAILURES
from serving.core.metrics import exposition
from serving.core.services import App
from serving.domains import DOMAINS

router = APIRouter(tags=["health"])


class Alive(BaseModel):
    status: Literal["ok"] = "ok"


class Ready(Alive):
    postgres: Literal["up"] = "up"
    redis: Literal["up", "down"]


@router.get("/healthz")
async def alive() -> Alive:
    """The process answers. This touches no store."""
    return Alive()


@router.get("/readyz")
async def ready(app: App) -> Ready:
    """200 while Postgres answers, or else 503. The API works without Redis."""
    await app.fetch("SELECT 1")
    try:
        await app.redis.client.ping()
    except REDIS_FAILURES:
        return Ready(redis="down")
    return Ready(redis="up")


@router.get("/metrics", include_in_schema=False)
async def metrics(app: App) -> Response:
    with suppress(psycopg.OperationalError):  # an outage is when the other metrics matter most
        for domain in DOMAINS:
            for measure in domain.gauges:
                await measure(app)
    return Response(await asyncio.to_thread(exposition), media_type=CONTENT_TYPE_LATEST)

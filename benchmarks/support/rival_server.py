"""A plain FastAPI server with our stores and tuning, to which each rival adds its routes."""

import gc
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import uvicorn
from cachetools import TTLCache
from fastapi import FastAPI, HTTPException, Request
from psycopg_pool import AsyncConnectionPool
from redis.asyncio import BlockingConnectionPool, Redis

from infra.settings import load_settings
from infra.store.postgres import connection_options
from serving.auth import tokens
from serving.auth.authenticator import MAX_REMEMBERED, REMEMBERED_S, bearer_token
from serving.server import UVICORN_OPTIONS, YOUNG_OBJECTS

settings = load_settings()
key = tokens.signing_key(settings)
verified = TTLCache[str, dict[str, Any]](MAX_REMEMBERED, REMEMBERED_S)
pool = AsyncConnectionPool[Any](
    settings.postgres_url,
    kwargs=connection_options(settings),
    min_size=settings.postgres_pool_size,
    open=False,
)
redis = Redis.from_pool(BlockingConnectionPool.from_url(settings.redis_url, protocol=2))


@asynccontextmanager
async def lifespan(_: FastAPI) -> AsyncIterator[None]:
    async with pool, redis:
        yield


app = FastAPI(lifespan=lifespan)


async def swiper(request: Request) -> int:
    """As in ours: one dependency, and a token is verified now and then but its expiry always."""
    token = bearer_token(request.headers)
    if (claims := verified.get(token)) is None:
        claims = verified[token] = tokens.verify(token, key)
    if claims["exp"] <= time.time():
        raise HTTPException(401)
    return int(claims["sub"])


def main(port: int = 0) -> None:
    gc.freeze()
    gc.set_threshold(YOUNG_OBJECTS)
    uvicorn.run(app, port=port, **UVICORN_OPTIONS)

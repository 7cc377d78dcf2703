"""A plain FastAPI server with our stores and tuning, to which each rival adds its routes."""

import gc
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated, Any

import uvicorn
from fastapi import Depends, FastAPI
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from psycopg_pool import AsyncConnectionPool
from redis.asyncio import BlockingConnectionPool, Redis

from infra.settings import load_settings
from infra.store.postgres import connection_options
from serving.auth import tokens
from serving.server import UVICORN_OPTIONS, YOUNG_OBJECTS

settings = load_settings()
key = tokens.signing_key(settings)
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


async def swiper(header: Annotated[HTTPAuthorizationCredentials, Depends(HTTPBearer())]) -> int:
    return int(tokens.verify(header.credentials, key)["sub"])


def main(port: int = 0) -> None:
    gc.freeze()
    gc.set_threshold(YOUNG_OBJECTS)
    uvicorn.run(app, port=port, **UVICORN_OPTIONS)

"""What the swipe path is measured against, on the same server, stores and tuning as ours.

POST /empty does nothing. POST /textbook is the usual design: a JWT check, one insert and one
script call per request. It checks no blocks, bans or rate limits, and takes the swiper's id
straight from the token.
"""

import gc
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated, Any

import typer
import uvicorn
from fastapi import Depends, FastAPI
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from psycopg_pool import AsyncConnectionPool
from redis.asyncio import BlockingConnectionPool, Redis

from infra import tokens
from infra.settings import load_settings
from infra.store import keys
from infra.store.postgres import connection_options
from serving.server import UVICORN_OPTIONS, YOUNG_OBJECTS
from serving.swipes.schemas import SwipeIn
from serving.swipes.swipe import DECISIONS

INSERT = "INSERT INTO swipes (swiper, target, decision) VALUES (%s, %s, %s) ON CONFLICT DO NOTHING"
SCRIPT = "redis.call('HSET', KEYS[1], ARGV[1], ARGV[3]) return redis.call('HGET', KEYS[1], ARGV[2])"

settings = load_settings()
key = tokens.signing_key(settings)
pool = AsyncConnectionPool[Any](
    settings.postgres_url,
    kwargs=connection_options(settings),
    min_size=settings.postgres_pool_size,
    open=False,
)
redis = Redis.from_pool(BlockingConnectionPool.from_url(settings.redis_url, protocol=2))
swap_decisions = redis.register_script(SCRIPT)


@asynccontextmanager
async def lifespan(_: FastAPI) -> AsyncIterator[None]:
    async with pool, redis:
        yield


app = FastAPI(lifespan=lifespan)


async def swiper(header: Annotated[HTTPAuthorizationCredentials, Depends(HTTPBearer())]) -> int:
    return int(tokens.verify(header.credentials, key)["sub"])


@app.post("/empty")
async def empty() -> dict[str, bool]:
    return {"matched": False}


@app.post("/textbook")
async def textbook(swipe: SwipeIn, swiper: Annotated[int, Depends(swiper)]) -> dict[str, bool]:
    target, decision = swipe.target_id, swipe.decision
    async with pool.connection() as db:
        await db.execute(INSERT, [swiper, target, DECISIONS[decision]])
    theirs = await swap_decisions(
        [f"textbook-{keys.pair(swiper, target)}"], [swiper, target, decision]
    )
    return {"matched": decision != "pass" and theirs in (b"like", b"super")}


def main(port: int = 0) -> None:
    gc.freeze()
    gc.set_threshold(YOUNG_OBJECTS)
    uvicorn.run(app, port=port, **UVICORN_OPTIONS)


if __name__ == "__main__":
    typer.run(main)

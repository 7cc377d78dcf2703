"""What the swipe path is measured against, on the same server, stores and tuning as ours.

POST /empty does nothing, and POST /sign-in only fills the token cache. POST /textbook is the usual
design: a token check, one insert and one script call per request. It checks no blocks, bans, plans
or rate limits, and takes the swiper's id straight from the token.
"""

from typing import Annotated

import typer
from fastapi import Depends

from benchmarks.support.rival_server import app, main, pool, redis, swiper
from infra.store import keys
from serving.swipes.schemas import SwipeIn
from serving.swipes.swipe import DECISIONS

INSERT = "INSERT INTO swipes (swiper, target, decision) VALUES (%s, %s, %s) ON CONFLICT DO NOTHING"
SCRIPT = "redis.call('HSET', KEYS[1], ARGV[1], ARGV[3]) return redis.call('HGET', KEYS[1], ARGV[2])"

swap_decisions = redis.register_script(SCRIPT)


@app.post("/empty")
async def empty() -> dict[str, bool]:
    return {"matched": False}


@app.post("/sign-in", dependencies=[Depends(swiper)])
async def sign_in() -> None:
    pass


@app.post("/textbook")
async def textbook(swipe: SwipeIn, swiper: Annotated[int, Depends(swiper)]) -> dict[str, bool]:
    target, decision = swipe.target_id, swipe.decision
    async with pool.connection() as db:
        await db.execute(INSERT, [swiper, target, DECISIONS[decision]])
    theirs = await swap_decisions(
        [f"textbook-{keys.pair(swiper, target)}"], [swiper, target, decision]
    )
    return {"matched": decision != "pass" and theirs in (b"like", b"super")}


if __name__ == "__main__":
    typer.run(main)

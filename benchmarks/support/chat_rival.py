"""What chat is measured against, on the same server, stores and tuning as ours.

It is the usual design: a Redis subscription per socket and, per message, a cached JWT check,
one statement and one round trip to Redis. It has no policy, rate limit, inbox or outbox.
"""

import asyncio
from contextlib import suppress
from typing import Annotated

import typer
from fastapi import Depends, WebSocket, WebSocketDisconnect
from redis.asyncio import Redis
from redis.asyncio.client import PubSub

from benchmarks.support.rival_server import app, key, main, pool, redis, settings, swiper
from serving.auth import tokens
from serving.chat.schemas import Message, MessageIn, Receipt

SEND = """
    WITH next AS (
        UPDATE pairs SET last_seq = last_seq + 1
        WHERE match_id = %(match)s AND %(sender)s IN (low, high) AND state = 'active'
        RETURNING last_seq, low, high
    ), stored AS (
        INSERT INTO messages (match_id, seq, sender, client_msg_id, text, status)
        SELECT %(match)s, last_seq, %(sender)s, %(client_msg_id)s, %(text)s, 'delivered' FROM next
        RETURNING sent_at)
    SELECT * FROM next, stored
"""

subscribers = Redis.from_url(settings.redis_url, protocol=2, max_connections=10_000)


@app.post("/api/v1/matches/{match}/messages")
async def send(match: int, body: MessageIn, sender: Annotated[int, Depends(swiper)]) -> Receipt:
    fields = body.model_dump()
    async with pool.connection() as db:
        stored = await db.execute(SEND, {"match": match, "sender": sender, **fields})
        ((seq, low, high, sent_at),) = await stored.fetchall()
    message = Message(seq=seq, sent_at=sent_at, status="delivered", sender_id=sender, **fields)
    frame = '{"type":"message",' + message.model_dump_json()[1:]
    pipeline = redis.pipeline(transaction=False)
    await pipeline.publish(str(low), frame).publish(str(high), frame).execute()
    return message


@app.websocket("/api/v1/events")
async def events(socket: WebSocket) -> None:
    person = tokens.verify(socket.headers["authorization"].removeprefix("Bearer "), key)["sub"]
    async with subscribers.pubsub(ignore_subscribe_messages=True) as channel:
        await channel.subscribe(person)
        await socket.accept()
        forwarding = asyncio.create_task(forward(channel, socket))
        with suppress(WebSocketDisconnect):
            await socket.receive_text()
        forwarding.cancel()


async def forward(channel: PubSub, socket: WebSocket) -> None:
    async for message in channel.listen():
        await socket.send_text(message["data"].decode())


if __name__ == "__main__":
    typer.run(main)

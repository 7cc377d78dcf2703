"""The round trips of a send, each shared by all the messages in flight in this process."""

from typing import Any

import msgspec

from infra.store.postgres import load_queries
from serving.core.grouping import Grouped, Limits
from serving.core.limits import RateLimit
from serving.core.services import Services

SQL = load_queries(__file__)
LIMITS = Limits(group=200, waiting=5000, patience=0.25)


class Outgoing(msgspec.Struct):
    match_id: int
    client_msg_id: str
    fingerprint: int | None
    subject: str
    sender: int = 0
    text: str = ""
    held_for: str | None = None


class MessageStore:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._limit = RateLimit("message", services.settings.messages_per_minute)
        self.context = Grouped(self._contexts, LIMITS)
        self.spend = Grouped(self._spend, LIMITS)
        self._write = Grouped(self._write_unlocked, LIMITS)

    async def write(self, message: Outgoing) -> Any | None:
        """None if the match is closed. A message whose pair is locked waits for it alone."""
        return await self._write(message) or await self._services.fetch_one(
            SQL["send"], **msgspec.structs.asdict(message)
        )

    async def _contexts(self, messages: list[Outgoing]) -> list[Any]:
        return await self._for_each(SQL["contexts"], messages)

    async def _write_unlocked(self, messages: list[Outgoing]) -> list[Any]:
        return await self._for_each(SQL["send_group"], messages)

    async def _for_each(self, query: str, messages: list[Outgoing]) -> list[Any]:
        """Each message's row, or None."""
        rows = await self._services.fetch(query, messages=msgspec.json.encode(messages).decode())
        by_place = {row.place: row for row in rows}
        return [by_place.get(place) for place in range(1, len(messages) + 1)]

    async def _spend(self, senders: list[int]) -> list[int]:
        """For each sender 0, or the seconds that they have to wait."""
        replies = await self._services.redis.run(*map(self._limit.command, senders), hurried=True)
        return [
            self._limit.wait(self._services, sender, reply)
            for sender, reply in zip(senders, replies, strict=True)
        ]

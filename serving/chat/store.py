"""The round trips of a send, each shared by all the messages in flight in this process."""

from functools import partial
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
        limit = RateLimit("message", services.settings.messages_per_minute)
        self.context = Grouped(self._contexts, LIMITS)
        self.spend = Grouped(partial(limit.spend_each, services), LIMITS)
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

"""Sending frames to people's sockets, in whichever processes those are."""

from collections.abc import Iterable
from typing import Any
from uuid import UUID

import msgspec

from infra.store import keys
from infra.store.redis import load_script
from serving.core.services import Services

PUBLISH = load_script(__file__, "publish.lua")
READY = '{"type":"ready"}'
"""Tells a socket that it is listening from now on, so that this is the time to catch up."""


def frame(kind: str, event_id: UUID, match_id: int, **fields: Any) -> bytes:
    head = {"type": kind, "event_id": event_id, "match_id": str(match_id)}
    return msgspec.json.encode(head | fields)


async def publish(services: Services, frames: Iterable[tuple[int, bytes]]) -> bool:
    """Send each frame to its person. Returns whether Redis took them all."""
    by_channel: dict[str, list[str]] = {}
    for person, data in frames:
        by_channel.setdefault(keys.events(person), []).append(data.decode())
    channels = [[channel] for channel in by_channel]
    return None not in await services.redis.run_for_each(PUBLISH, channels, [*by_channel.values()])

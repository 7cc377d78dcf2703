"""Sending frames to people's sockets, in whichever processes those are."""

from collections.abc import Iterable

import msgspec

from infra.store import keys
from infra.store.redis import load_script
from serving.core.services import Services
from serving.events.schemas import Event, ReadyEvent

PUBLISH = load_script(__file__, "publish.lua")
READY = msgspec.json.encode(ReadyEvent()).decode()


async def publish(services: Services, events: Iterable[tuple[int, Event]]) -> bool:
    """Send each event to its person. Returns whether Redis took them all."""
    frames: dict[str, list[str]] = {}  # by channel
    for person, event in events:
        frames.setdefault(keys.events(person), []).append(msgspec.json.encode(event).decode())
    channels = [[channel] for channel in frames]
    return None not in await services.redis.run_for_each(PUBLISH, channels, [*frames.values()])

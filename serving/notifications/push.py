"""What the push queue and the providers say to each other."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any, Literal, Protocol
from uuid import UUID

LIFETIME = timedelta(days=1)  # how long a provider keeps a push for a device that is offline
SILENCE_SECONDS = 10  # after which a connection counts as dead, and is replaced


@dataclass(frozen=True)
class Push:
    """All that a provider learns: no name, no text, no match."""

    event_id: UUID
    type: str
    token: str
    environment: str
    badge: int

    def for_apple(self) -> tuple[dict[str, Any], dict[str, str]]:
        """The `aps` object and the headers that make an iPhone show it, by either provider."""
        alert = {"loc-key": f"push.{self.type}"}
        aps = {"alert": alert, "badge": self.badge, "sound": "default", "mutable-content": 1}
        headers = {
            "apns-push-type": "alert",
            "apns-collapse-id": str(self.event_id),  # a retry replaces what already arrived
            "apns-expiration": str(int((datetime.now(UTC) + LIFETIME).timestamp())),
        }
        return aps, headers


@dataclass(frozen=True)
class Result:
    outcome: Literal[
        "sent",
        "retry",  # the provider is busy or down, or its answer was lost
        "dead",  # our request or our credentials are wrong, and a person has to look
        "dropped",  # nobody is left to send it to
    ]
    reason: str = ""
    wait: float = 0  # seconds, at least, before a retry
    invalid_since: datetime | None = None  # retires the token, unless it was registered later


class Provider(Protocol):
    """Makes one attempt, and leaves all retrying to the queue."""

    async def send(self, push: Push) -> Result: ...

    async def aclose(self) -> None: ...

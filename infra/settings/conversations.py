from collections.abc import Callable
from datetime import timedelta
from typing import Any, Self

from pydantic import Field, FilePath, ImportString, model_validator

from infra.settings.group import Group


class ConversationSettings(Group):
    """Conversations"""

    messages_per_minute: int = Field(default=120, ge=1)
    """Messages that one person may send in a minute, over all their matches."""

    chat_hold_terms: tuple[str, ...] = ("western union", "moneygram", "gift card code")
    """Words and phrases that get a message or a profile text held for a moderator."""

    chat_reject_terms: tuple[str, ...] = ()
    """Words and phrases that get a message or a profile text refused."""

    chat_policy: ImportString[Callable[..., Any]] | None = None
    """Your own safety policy, as `module:function`, in place of the default one."""

    outbox_retention: timedelta = Field(default=timedelta(hours=6), gt=timedelta(0))
    """How long delivered events and finished pushes are kept. Dead letters stay for 14 days."""

    push_attempts: int = Field(default=10, ge=1, le=100)
    """Attempts at a push before it becomes a dead letter."""

    push_max_wait: timedelta = Field(default=timedelta(hours=1), gt=timedelta(0))
    """The longest wait between two attempts at a push, whatever the provider asks for."""

    apns_key_file: FilePath | None = None
    """The `.p8` signing key from Apple. Setting it turns on pushes to Apple devices."""

    apns_key_id: str = ""
    """That key's id."""

    apns_sandbox_key_file: FilePath | None = None
    """A second key, for development builds, if Apple limits the first to production."""

    apns_sandbox_key_id: str = ""
    """The second key's id."""

    apns_team_id: str = ""
    """Your Apple developer team's id."""

    apns_topic: str = ""
    """The app's bundle id."""

    apns_url: str = "https://api.push.apple.com"
    """Where pushes to production builds go."""

    apns_sandbox_url: str = "https://api.sandbox.push.apple.com"
    """Where pushes to development builds go."""

    fcm_credentials_file: FilePath | None = None
    """A Firebase service account's JSON key. Setting it turns on pushes through FCM."""

    fcm_url: str = "https://fcm.googleapis.com"
    """Where FCM pushes go."""

    @model_validator(mode="after")
    def _apns_is_complete(self) -> Self:
        parts = [self.apns_key_file, self.apns_key_id, self.apns_team_id, self.apns_topic]
        if any(parts) and not all(parts):
            raise ValueError("set all of MATCHDECK_APNS_KEY_FILE, _KEY_ID, _TEAM_ID and _TOPIC")
        sandbox = [self.apns_sandbox_key_file, self.apns_sandbox_key_id]
        if any(sandbox) and not all(parts + sandbox):
            raise ValueError("set MATCHDECK_APNS_SANDBOX_KEY_FILE and _ID, and the first key too")
        return self

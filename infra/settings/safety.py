from collections.abc import Callable
from datetime import timedelta
from typing import Any

from pydantic import Field, ImportString

from infra.settings.group import Group


class SafetySettings(Group):
    """Safety"""

    deleted_retention: timedelta = Field(default=timedelta(days=14), ge=timedelta(0))
    """How long a deleted account can still be reported, with what it showed and wrote to its
    matches as evidence. The card that went with a super like is kept as long."""

    profile_policy: ImportString[Callable[..., Any]] | None = None
    """Your own check of each new photo and profile text, as `module:function`."""

    moderation_client_id: str | None = None
    """The public client at your identity provider through which moderators sign in to
    `/moderation`. Without it, they paste a token."""

    moderation_scope: str = "openid"
    """The scopes that this sign-in asks for. Add any that your admin claim needs."""

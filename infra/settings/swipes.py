from pydantic import Field

from infra.settings.group import Group


class SwipeSettings(Group):
    """Swipes"""

    swipes_per_minute: int | None = Field(default=None, ge=100)
    """Swipes and undos that one person may send in a minute. If set, it overrides every plan."""

    swipe_queue_size: int = Field(default=20_000, ge=100)
    """Swipes that may wait for Postgres in one API process. Any more get a 503."""

from datetime import timedelta
from typing import Annotated, Literal

from pydantic import Field

from infra.settings.group import Group

Origin = Annotated[str, Field(pattern=r"^(\*|[a-z][a-z0-9+.-]*://[^/\s]+)$")]


class OperationSettings(Group):
    """Operations"""

    log_level: Literal["debug", "info", "warning", "error"] = "info"
    """The least severe log line to write. Lines go to stderr, as JSON unless it is a terminal."""

    requests_per_minute: int = Field(default=1000, ge=1)
    """Requests that one person may make to each part of the API, such as `/matches`, in each
    process. Their swipes, messages and deck reads come on top. Admins get ten times as many."""

    statement_timeout: timedelta = Field(default=timedelta(seconds=5), gt=timedelta(0))
    """How long one SQL statement of a request may run. Then it is cancelled, with a 503."""

    cors_origins: tuple[Origin, ...] = ()
    """The sites whose pages may call the API, as a JSON list: `["https://app.example.com"]`."""

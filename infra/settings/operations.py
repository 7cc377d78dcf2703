from typing import Literal

from infra.settings.group import Group


class OperationSettings(Group):
    """Operations"""

    log_level: Literal["debug", "info", "warning", "error"] = "info"
    """The least severe log line to write. Lines go to stderr, as JSON unless it is a terminal."""

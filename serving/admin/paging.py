"""Lists that start with their oldest entry."""

from datetime import UTC, datetime
from typing import Any

from serving.core.paging import Bigint, Moment, unpack


def after(cursor: str | None) -> dict[str, Any]:
    """The `at` and `id` that a page comes after."""
    at, last = (
        unpack(cursor, tuple[Moment, Bigint]) if cursor else (datetime.fromtimestamp(0, UTC), 0)
    )
    return {"at": at, "id": last}

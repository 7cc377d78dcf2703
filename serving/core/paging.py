"""Opaque cursors for keyset paging. They hold only what their owner has already been shown."""

import base64
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Annotated, Any

import msgspec
from fastapi import Query

from serving.core.fields import LAST_ID
from serving.core.problems import Invalid

Limit = Annotated[int, Query(ge=1, le=200)]
Cursor = Annotated[str | None, Query(max_length=4096)]

# What a cursor's shape is made of: values that Postgres is sure to accept.
Bigint = Annotated[int, msgspec.Meta(ge=-LAST_ID, le=LAST_ID)]
Moment = Annotated[datetime, msgspec.Meta(tz=True)]

OLDEST, NEWEST = datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC)


def pack(values: Any) -> str:
    return base64.urlsafe_b64encode(msgspec.msgpack.encode(values)).rstrip(b"=").decode()


def unpack(cursor: str, shape: Any) -> Any:
    """`shape` is a type such as `tuple[Moment, Bigint]`."""
    try:
        return msgspec.msgpack.decode(base64.urlsafe_b64decode(f"{cursor}=="), type=shape)
    except (ValueError, OverflowError):
        raise Invalid("Send back the token from an earlier reply, unchanged.") from None


def position(cursor: str | None, start: datetime) -> dict[str, Any]:
    """For lists by time and id: the `at` and `id` that a page goes on from."""
    at, last = unpack(cursor, tuple[Moment, Bigint]) if cursor else (start, 0)
    return {"at": at, "id": last}


def page(rows: list[Any], limit: int, key: Callable[[Any], Any]) -> tuple[list[Any], str | None]:
    """From up to `limit + 1` rows: the page, and the cursor to the next one if there is one."""
    return rows[:limit], pack(key(rows[limit - 1])) if len(rows) > limit else None

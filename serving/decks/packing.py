"""Many people from Postgres as one row of arrays, with no Python object for each value."""

import struct
from collections.abc import Sequence
from typing import Any

import numpy as np

from features.people import LISTS, PROFILE_COLUMNS
from features.ragged import Array, Ragged
from serving.core.services import Services

COLUMNS = (*PROFILE_COLUMNS, "behaviour", "demand", "boost")

# One value for a plain column. For a list, the bytes of each person's, and then all the bytes.
AGGREGATES = ", ".join(
    f"array_send(array_agg(coalesce(length({name}), 0))), string_agg({name}, '')"
    if name in LISTS
    else f"array_send(array_agg({name}))"
    for name in COLUMNS
)

# An array starts with its dimensions, a flag for nulls, its type, its length and its first index.
_HEADER = struct.Struct(">iiiii")
_TYPES = {16: "?", 20: "i8", 21: "i2", 23: "i4", 700: "f4", 701: "f8"}  # by Postgres's oid
_ITEMS = {oid: np.dtype([("size", ">i4"), ("value", f">{kind}")]) for oid, kind in _TYPES.items()}


async def fetch_packed(services: Services, query: str, **parameters: Any) -> Sequence[Any]:
    """The one row of a query, in binary."""
    async with services.pool.connection() as db:
        (row,) = await (await db.execute(query, parameters, binary=True)).fetchall()
    return row


def numbers(packed: bytes | None) -> Array:
    """From the result of `array_send`."""
    if packed is None or len(packed) < _HEADER.size:
        return np.empty(0, np.int64)
    _, has_nulls, oid, _, _ = _HEADER.unpack_from(packed)
    if has_nulls:
        raise ValueError("a column of People is null for someone; give it a value with coalesce")
    return np.frombuffer(packed, _ITEMS[oid], -1, _HEADER.size)["value"].astype(_TYPES[oid])


def columns(row: Sequence[Any]) -> dict[str, Array | Ragged]:
    """From the result of `AGGREGATES`."""
    parts = iter(row)

    def unpack(name: str) -> Array | Ragged:
        values = numbers(next(parts))
        if name not in LISTS:
            return values
        items = np.frombuffer(next(parts) or b"", LISTS[name])
        return Ragged.from_lengths(items, values // items.itemsize)

    return {name: unpack(name) for name in COLUMNS}

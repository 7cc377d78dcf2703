"""Passing many numbers to Postgres."""

from collections.abc import Iterable

import msgspec


def literal(numbers: Iterable[int | None]) -> str:
    """An array as text. JSON spells numbers and nulls alike, many times faster than psycopg."""
    return f"{{{msgspec.json.encode(tuple(numbers)).decode()[1:-1]}}}"

"""Passing many numbers to Postgres."""

from collections.abc import Iterable, Sequence

import msgspec


def literal(numbers: Iterable[float | None]) -> str:
    """An array as text. JSON spells numbers and nulls alike, many times faster than psycopg."""
    return f"{{{msgspec.json.encode(tuple(numbers)).decode()[1:-1]}}}"


def columns(rows: Iterable[Sequence[float | None]]) -> list[str]:
    """An array for each column, as `unnest` takes them."""
    return [literal(column) for column in zip(*rows, strict=True)]

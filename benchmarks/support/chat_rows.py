"""Matches, threads and standing likes in bulk."""

from collections.abc import Iterable
from typing import NamedTuple

from benchmarks.support.rows import Person
from features.vocabulary import Decision
from infra.store.postgres import Connection, load_queries

SQL = load_queries(__file__, "chat_rows.sql")

Couple = tuple[Person, Person]


class Match(NamedTuple):
    id: int
    low: int
    high: int


def add_matches(db: Connection, couples: Iterable[Couple], messages: int) -> list[Match]:
    matches = [Match(*row) for row in db.execute(SQL["match"], _columns(couples))]
    db.execute(SQL["talk"], {"matches": [match.id for match in matches], "count": messages})
    return matches


def add_swipes(
    db: Connection, couples: Iterable[Couple], decision: Decision = Decision.LIKE
) -> None:
    """The first of each couple swipes on the second."""
    db.execute(SQL["swipe"], _columns(couples) | {"decision": int(decision)})


def _columns(couples: Iterable[Couple]) -> dict[str, list[int]]:
    ones, others = zip(*((one.id, other.id) for one, other in couples), strict=True)
    return {"ones": list(ones), "others": list(others)}

"""People and swipes by the million, made inside Postgres. All are eligible for each other."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from features import geo
from features.vocabulary import Decision
from infra.settings import Settings
from infra.store.cursor import advance, open_window
from infra.store.postgres import Connection, load_queries
from infra.store.swipes.postgres.store import TIDYING
from serving.auth import tokens
from serving.swipes.reconciler import IMPORTED, LIVE

SQL = load_queries(__file__, "rows.sql")
PARIS = geo.snap(48.8566, 2.3522)


class Person(NamedTuple):
    id: int
    subject: str

    def token(self, settings: Settings) -> str:
        return tokens.issue(settings, self.subject)


def add_people(db: Connection, count: int) -> list[Person]:
    """Make sure that this many exist, and return them in a fixed order."""
    db.execute(SQL["add_people"], {"count": count, **PARIS._asdict()})
    db.execute("ANALYZE profiles")
    return [Person(*row) for row in db.execute(SQL["people"], {"count": count})]


def add_swipes(db: Connection, people: list[Person], each: int, *, imported: bool = False) -> None:
    """History: `each` swipes per person, 45% of them likes, none mutual, all reconciled."""
    with _indexes_built_afterwards(db, "swipes"):
        ids = [person.id for person in people]
        codes = {"like": int(Decision.LIKE), "pass": int(Decision.PASS)}
        db.execute(SQL["add_swipes"], {"ids": ids, "each": each, "imported": imported, **codes})
    db.execute("VACUUM ANALYZE swipes")
    skip_reconciling(db)


def skip_reconciling(db: Connection) -> None:
    """Count all the swipes so far as read."""
    for reader in (LIVE.cursor, IMPORTED.cursor, TIDYING):
        advance(db, open_window(db, reader))


@contextmanager
def _indexes_built_afterwards(db: Connection, table: str) -> Iterator[None]:
    with db.transaction():
        indexes = db.execute(SQL["secondary_indexes"], {"table": table}).fetchall()
        for name, _ in indexes:
            db.execute(f"DROP INDEX {name}")
        yield
        for _, definition in indexes:
            db.execute(definition.replace(" ON ONLY ", " ON "))

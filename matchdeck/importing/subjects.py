"""Turning the subjects in a file into people's ids."""

import pyarrow as pa
import pyarrow.compute as pc

from infra.store.postgres import Connection, load_queries
from serving.auth.subjects import is_subject

SQL = load_queries(__file__, "subjects.sql")

# In place of an id, for a subject who has no profile for a known reason.
ERASED, BANNED = 0, -1


class Subjects:
    """Asks Postgres about each subject once, so it grows with the people named, not the rows."""

    def __init__(self, db: Connection) -> None:
        self._db = db
        self._ids: dict[str, int | None] = {}
        self._gone: dict[int, list[int]] = {_deletions(db): []}  # by the count of all deletions

    def ids(self, subjects: pa.Array) -> pa.Array:
        """Null for someone unknown."""
        encoded = pc.dictionary_encode(subjects)
        named = encoded.dictionary.to_pylist()
        if new := [name for name in named if name not in self._ids and is_subject(name)]:
            found = self._db.execute(SQL["find_people"], {"subjects": new}, prepare=False)
            self._ids.update(zip(new, found.fetchall()[0][0], strict=True))
        return pa.array(map(self._ids.get, named), pa.int64()).take(encoded.indices)

    def people(self) -> list[int]:
        """Everyone who was found."""
        return [person for person in self._ids.values() if person and person != BANNED]

    def gone(self, db: Connection) -> list[int]:
        """Those of them who have deleted their accounts since."""
        deletions = _deletions(db)
        if (gone := self._gone.get(deletions)) is None:
            found = db.execute(SQL["gone_among"], {"people": self.people()}, prepare=False)
            self._gone = {deletions: (gone := [person for (person,) in found])}
        return gone


def _deletions(db: Connection) -> int:
    return db.execute(SQL["count_deletions"]).fetchall()[0][0]

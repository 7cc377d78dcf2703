"""Bring stored names, bios and interests to the form that `infra.text` gives new ones.

Each is an ordinary edit, so the person's deck is rebuilt and the next ingest updates the lake.
"""

from infra.store.postgres import Connection
from infra.text import label, one_line, paragraphs

PEOPLE_PER_BATCH = 5000
LONGEST_INTEREST = 50
NO_NAME = "?"

READ = """
    SELECT id, name, bio, interests, required_interests FROM profiles
    WHERE id > %s AND status <> 'deleted' ORDER BY id LIMIT %s
"""
# An edit made since the read is left alone. A file may still correct someone whom it brought.
WRITE = """
    UPDATE profiles SET
        (name, bio, interests, required_interests) = (%s, %s, %s, %s),
        imported_revision = imported_revision + (imported_revision = revision)::int
    WHERE id = %s AND name = %s AND bio = %s AND interests = %s AND required_interests = %s
"""


def run(db: Connection) -> None:
    last = 0
    while people := db.execute(READ, [last, PEOPLE_PER_BATCH]).fetchall():
        edits = [
            [*cleaned, person, *stored]
            for person, *stored in people
            if (cleaned := _cleaned(*stored)) != stored
        ]
        db.cursor().executemany(WRITE, edits)
        last = people[-1][0]


def _cleaned(name: str, bio: str, interests: list[str], required: list[str]) -> list[object]:
    return [one_line(name) or NO_NAME, paragraphs(bio), _labels(interests), _labels(required)]


def _labels(names: list[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(_short_label, names))))


def _short_label(name: str) -> str:
    """A new spelling can be longer, as "ss" is than "ß"."""
    while len(label(name)) > LONGEST_INTEREST:
        name = name[:-1]
    return label(name)

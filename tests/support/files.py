"""Small files to import, and what became of them."""

import csv
import io

from psycopg.rows import dict_row

from infra.app.store import adopt
from matchdeck.importing.folder import kind_of
from matchdeck.importing.reading.source import DEFAULTS
from matchdeck.importing.writing.loading import load, open_source

PERSON = {
    "subject": "ada",
    "name": "Ada",
    "birth_date": "1990-06-15",
    "gender": "woman",
    "interested_in": "man|nonbinary",
    "age_min": "25",
    "age_max": "45",
    "max_distance_km": "40",
    "lat": "48.8566",
    "lon": "2.3522",
}
SWIPE_HEADER = "swiper,target,decision,swiped_at"
NOON = "2024-03-15T12:00:00Z"


def people_csv(*people, **dialect):
    """Each person is given by how they differ from PERSON."""
    rows = [PERSON | person for person in people]
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), **{"lineterminator": "\n", **dialect})
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def swipes_csv(*lines):
    """A line without a time gets NOON."""
    rows = [line if line.count(",") > 2 else f"{line},{NOON}" for line in lines]
    return "\n".join([SWIPE_HEADER, *rows, ""])


def write(folder, content, name="file.csv"):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def import_file(db, settings, name, path, options=DEFAULTS):
    """As `matchdeck import NAME PATH` does, in this process. Returns its outcome."""
    kind = kind_of(name, adopt(db, settings))
    return load(kind, open_source(kind, path, options), db, settings)


def stored_people(db):
    rows = db.cursor(row_factory=dict_row).execute("SELECT * FROM profiles")
    return {row["subject"]: row for row in rows}


def everything(db):
    """Every row that an import can write, with the transaction that wrote it."""
    tables = ("profiles", "swipes", "pairs", "inbox", "outbox", "messages", "blocks", "sanctions")
    return [sorted(db.execute(f"SELECT xmin::text, t::text FROM {table} t")) for table in tables]

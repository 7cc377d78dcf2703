"""Importing people. Every row is checked and set aside on disk before the first is written."""

from datetime import date
from functools import reduce
from operator import or_
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from features import geo
from features.vocabulary import MAX_AGE, MAX_DISTANCE_KM, MIN_AGE, MIN_DISTANCE_KM, Gender
from infra.store.postgres import Connection, load_queries
from infra.text import paragraphs
from matchdeck.importing.dates import DateColumn
from matchdeck.importing.outcome import Outcome
from matchdeck.importing.rows import Rows, items, keywords
from matchdeck.importing.source import DEFAULTS, Columns, Options, Source
from matchdeck.progress import progress
from serving.profiles import rules

SQL = load_queries(__file__)
ROWS_PER_TRANSACTION = 20_000

COLUMNS = Columns(
    required=(
        *("subject", "name", "birth_date", "gender", "interested_in"),
        *("age_min", "age_max", "max_distance_km", "lat", "lon"),
    ),
    optional=("bio", "interests", "created_at", "last_active_at"),
)
GENDERS: dict[int, str] = {
    Gender.woman: "woman women female females f w",
    Gender.man: "man men male males m",
    Gender.nonbinary: "nonbinary nb enby x",
}
GROUPS: dict[int, str] = {
    Gender.woman | Gender.man: "both",
    Gender.woman | Gender.man | Gender.nonbinary: "everyone everybody anyone any all",
}
POSITION = pa.struct({"cell": "int64", "area": "int64", "lat": "float64", "lon": "float64"})

_gender = keywords(GENDERS, "woman, man or nonbinary")
_sought = keywords(GENDERS | GROUPS, "one or more of woman, man and nonbinary, joined by |")


def import_profiles(db: Connection, file: Path | pa.Table, options: Options = DEFAULTS) -> Outcome:
    """Add new people, and correct those whom only an import has ever touched."""
    source = Source(file, COLUMNS, options)
    outcome = Outcome(source)
    with TemporaryDirectory(prefix="matchdeck-") as folder:
        people = _checked(source, Path(folder))
        repeats = _repeats(people, source)
        source.accept()
        with progress("Writing people", total=len(people)) as show:
            for start in range(0, len(people), ROWS_PER_TRANSACTION):
                part = people.slice(start, ROWS_PER_TRANSACTION)
                part = part.filter(pc.invert(pc.is_in(part["line"], repeats)))
                _write(db, part.drop_columns("line"), outcome)
                show(start + len(part))
    db.execute("ANALYZE profiles")
    return outcome


def _checked(source: Source, folder: Path) -> pa.Table:
    """The good rows, in memory-mapped files."""
    dates = {name: DateColumn(source, name) for name in ("birth_date", *COLUMNS.optional[2:])}
    parts = []
    for number, rows in enumerate(source.read()):
        part, path = _clean(rows, dates), str(folder / str(number))
        with pa.ipc.new_file(path, part.schema) as writer:
            writer.write(part)
        with pa.memory_map(path) as mapped:
            parts.append(pa.ipc.open_file(mapped).read_all())
    return pa.concat_tables(parts) if parts else pa.table({"subject": [], "line": []})


def _clean(rows: Rows, dates: dict[str, DateColumn]) -> pa.Table:
    birth_date = dates["birth_date"].days(rows)
    age_min, age_max = (rows.whole_number(end, MIN_AGE, MAX_AGE) for end in ("age_min", "age_max"))
    rows.reject(pc.greater(age_min, age_max), "age_min", "cannot be above age_max")
    absent = pa.nulls(len(rows.lines), pa.string())
    interests = absent
    if "interests" in rows.columns:
        interests = rows.parse("interests", _interests, pa.string()).fill_null("")
    bio = absent
    if "bio" in rows.columns:
        bio = rows.parse("bio", paragraphs, pa.string(), rows.text("bio", rules.MAX_BIO)).fill_null(
            ""
        )
    name = pc.replace_substring(rows.text("name", rules.MAX_NAME), "\N{NO-BREAK SPACE}", " ")
    return rows.good(
        line=rows.lines,
        subject=rows.parse("subject", _subject, pa.string()),
        name=rows.parse("name", rules.clean_name, pa.string(), part=name),
        birth_date=rows.parse("birth_date", _adult, pa.date32(), part=birth_date),
        gender=rows.parse("gender", _gender, pa.int16()),
        bio=bio,
        interests=interests,
        interested_in=rows.parse("interested_in", _genders, pa.int16()),
        age_min=age_min,
        age_max=age_max,
        max_distance_km=rows.whole_number("max_distance_km", MIN_DISTANCE_KM, MAX_DISTANCE_KM),
        **_snapped(rows.number("lat", -90, 90), rows.number("lon", -180, 180)),
        created_at=dates["created_at"].moments(rows),
        last_active_at=dates["last_active_at"].moments(rows),
    )


def _subject(text: str) -> str:
    if not rules.is_subject(text):
        raise ValueError(f"must be at most {rules.MAX_SUBJECT} printable characters")
    return text


def _adult(birth_date: date) -> date:
    try:
        return rules.check_birth_date(birth_date)
    except ValueError as error:
        raise ValueError(f"is out of range, as {error}") from None


def _genders(text: str) -> int:
    words = items(text.replace("/", "|").replace(" and ", "|")) or [text]
    return reduce(or_, map(_sought, words))


def _interests(text: str) -> str:
    names = rules.normalise_interests(items(text))
    if len(names) > rules.MAX_INTERESTS:
        raise ValueError(f"holds more than {rules.MAX_INTERESTS}")
    if "\0" in text:
        raise ValueError("cannot hold NUL")
    return "|".join(names)


def _snapped(lat: pa.Array, lon: pa.Array) -> dict[str, pa.Array]:
    """The raw point goes no further than this. A null belongs to a row that was rejected."""
    points = (column.fill_null(0).to_pylist() for column in (lat, lon))
    positions = pa.array(map(geo.snap, *points), POSITION)
    return {name: positions.field(name) for name in POSITION.names}


def _repeats(people: pa.Table, source: Source) -> pa.Array:
    """The lines whose subject came earlier. It is a fault unless they say the same."""
    counts = people.group_by("subject").aggregate([("line", "count")])
    twice = counts.filter(pc.field("line_count") > 1)["subject"]
    first: dict[str, dict[str, object]] = {}
    lines = []
    for batch in people.filter(pc.is_in(people["subject"], twice)).to_batches(10_000):
        for row in batch.to_pylist():
            line, earlier = row.pop("line"), first.setdefault(row["subject"], row)
            if earlier is not row:
                lines.append(line)
            if earlier != row:
                cause = "subject came earlier, with other values"
                source.faults.add(np.array([line]), cause, row["subject"])
                source.good -= 1
    return pa.array(lines, pa.int64())


def _write(db: Connection, people: pa.Table, outcome: Outcome) -> None:
    text = pa.BufferOutputStream()
    pyarrow.csv.write_csv(people, text)
    with db.transaction(), db.cursor() as cursor:
        cursor.execute(SQL["stage_profiles"])
        with cursor.copy(SQL["copy_profiles"]) as copy:
            copy.write(text.getvalue().to_pybytes())
        outcome.departed += cursor.execute(SQL["drop_departed"], prepare=False).rowcount
        outcome.updated += cursor.execute(SQL["correct_profiles"], prepare=False).rowcount
        outcome.added += cursor.execute(SQL["add_profiles"], prepare=False).rowcount

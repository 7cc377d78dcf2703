"""People. A later file corrects whatever has not been changed here since."""

import json
from collections import Counter
from datetime import date
from functools import partial, reduce
from operator import or_
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from features import geo
from features.vocabulary import MAX_AGE, MAX_DISTANCE_KM, MIN_AGE, MIN_DISTANCE_KM, Gender
from infra.app.file import DEFAULT_PLAN, AppFile
from infra.app.store import in_force
from infra.store.postgres import Connection, load_queries
from infra.text import paragraphs
from matchdeck.importing import attributes
from matchdeck.importing.kind import ADDED, ERASED, UNCHANGED, UPDATED, Kind, Tally, Values
from matchdeck.importing.reading.columns import (
    NO,
    SUBJECT,
    YES,
    keywords,
    number,
    optional,
    parsed,
    plain,
    text,
    whole_number,
)
from matchdeck.importing.reading.dates import DAY, MOMENT
from matchdeck.importing.reading.header import means_shown
from matchdeck.importing.reading.lists import listed
from matchdeck.importing.reading.rows import Column, Rows
from matchdeck.importing.reading.source import DEFAULTS, Options
from matchdeck.importing.writing.loading import Outcome, load_here
from matchdeck.importing.writing.target import Target
from serving.profiles import rules

OWN = (
    *("name", "birth_date", "gender", "gender_label", "bio", "interests", "attributes"),
    *("interested_in", "age_min", "age_max", "max_distance_km", "required_interests", "filters"),
    *("cell", "area", "lat", "lon", "created_at"),
)
_LISTS = {
    name: ", ".join(table + column for column in OWN)
    for name, table in {"own": "", "given": "g.", "stored": "p."}.items()
}
SQL = {name: sql.format(**_LISTS) for name, sql in load_queries(__file__, "profiles.sql").items()}
CHANGED_HERE = "left out as changed here since"
UNDERAGE = "left out as under age"
POSITION = pa.struct({"cell": "int64", "area": "int64", "lat": "float64", "lon": "float64"})

GENDERS: dict[int, str] = {
    Gender.woman: "woman women female females f w",
    Gender.man: "man men male males m",
    Gender.nonbinary: "nonbinary nb enby x",
}
GROUPS: dict[int, str] = {
    Gender.woman | Gender.man: "both",
    Gender.woman | Gender.man | Gender.nonbinary: "everyone everybody anyone any all",
}
# The words of a status column. "Banned" is none of them: anyone can end their own pause.
PAUSED, SHOWN = "paused hidden invisible inactive snoozed deactivated", "active visible"
IF_HIDDEN = (
    "If it says who is paused, pass --map '{column}=paused'. If it says who is banned or deleted,"
    " list the banned in a bans file and remove the deleted. Then, or if it hides nobody"
)


def import_profiles(db: Connection, file: Path | pa.Table, options: Options = DEFAULTS) -> Outcome:
    return load_here(kind(in_force(db)), db, file, options)


def kind(app: AppFile) -> Kind:
    return Kind(
        columns={
            "subject": SUBJECT,
            "name": text(rules.MAX_NAME, _name),
            "birth_date": DAY,
            "gender": Column(),
            "interested_in": listed(_sought, pa.int16()),
            "age_min": whole_number(MIN_AGE, MAX_AGE),
            "age_max": whole_number(MIN_AGE, MAX_AGE),
            "max_distance_km": whole_number(MIN_DISTANCE_KM, MAX_DISTANCE_KM),
            "lat": number(-90, 90),
            "lon": number(-180, 180),
            "bio": optional(text(rules.MAX_BIO, paragraphs), empty=""),
            "interests": _interests(rules.MAX_INTERESTS),
            "required_interests": _interests(rules.MAX_REQUIRED_INTERESTS),
            "created_at": optional(MOMENT),
            "last_active_at": optional(MOMENT),
            "paused": optional(Column(_paused), empty=False),
            "plan": optional(parsed(partial(_plan, app), pa.string()), empty=DEFAULT_PLAN),
            **attributes.declared(app),
        },
        derive=partial(_derive, app),
        if_hidden=IF_HIDDEN,
        key=("subject",),
        keep="same",
        write=_write,
        rows_per_transaction=2000,
        tables=("profiles", "candidates"),
    )


def _name(cell: str) -> str:
    return rules.clean_name(cell.replace("\N{NO-BREAK SPACE}", " "))


_group = keywords(GENDERS | GROUPS, "one or more of woman, man and nonbinary, joined by |")


def _sought(items: list[str]) -> int:
    words = [word for item in items for word in item.replace(" and ", "/").split("/")]
    return reduce(or_, map(_group, words or [""]))


def _interests(most: int) -> Column:
    def read(items: list[str]) -> str:
        if any("\0" in item for item in items):
            raise ValueError("cannot hold NUL")
        if len(names := rules.normalise_interests(items)) > most:
            raise ValueError(f"holds more than {most}")
        return f"{{{json.dumps(names, ensure_ascii=False)[1:-1]}}}"  # a Postgres array

    return optional(listed(read, pa.string()), empty="{}")


def _paused(rows: Rows, name: str) -> pa.Array:
    """The file's column may be one such as `visible`, in which it is false that means paused."""
    yes, no = (NO, YES) if means_shown(rows.source.theirs.get(name, name)) else (YES, NO)
    expected = "true or false: a ban goes in a bans file, and the deleted in none"
    read = keywords({True: f"{yes} {PAUSED}", False: f"{no} {SHOWN}"}, expected)
    return rows.parse(name, read, pa.bool_())


def _plan(app: AppFile, cell: str) -> str:
    if (plan := attributes.one_of(app.plans)(cell)) not in app.plans:
        raise ValueError(f"must be a plan of the app file: {', '.join(app.plans)}")
    return plan


def _adult(birth_date: date) -> date:
    try:
        return rules.check_birth_date(birth_date)
    except ValueError as error:
        raise ValueError(f"is out of range, as {error}") from None


def _derive(app: AppFile, _: Target, rows: Rows, values: Values) -> Values:
    rows.parse("birth_date", _adult, pa.date32(), values["birth_date"])
    rows.reject(pc.greater(values["age_min"], values["age_max"]), "age_min", "is above age_max")
    # The raw point goes no further than this. A null belongs to a row that was rejected.
    points = (values[name].fill_null(0).to_pylist() for name in ("lat", "lon"))
    positions = pa.array(map(geo.snap, *points), POSITION)
    snapped = {name: positions.field(name) for name in POSITION.names}
    return attributes.gathered(app, rows, values) | snapped | _genders(app, rows)


def _genders(app: AppFile, rows: Rows) -> Values:
    """The group that each person is matched as, and their label if the app file has it."""
    labels = {plain(label): label for label in app.genders}
    group = keywords(GENDERS, " or ".join([", ".join(["woman", "man", *app.genders]), "nonbinary"]))

    def read(cell: str) -> tuple[int, str | None]:
        label = cell if cell in app.genders else labels.get(plain(cell))
        return group(app.genders[label] if label else cell), label

    found = rows.parse("gender", read, pa.struct({"gender": "int16", "gender_label": "string"}))
    return dict(zip(found.type.names, found.flatten(), strict=True))


def _write(target: Target, people: pa.Table) -> Tally:
    def ids(query: str) -> set[int]:
        found = target.db.execute(SQL[query], {"free": DEFAULT_PLAN}, prepare=False)
        return {person for (person,) in found}

    target.execute(SQL["stage"])
    target.copy("given", people.drop_columns("line"))
    target.execute(SQL["lock"])
    tally = Counter({ERASED: target.execute(SQL["drop_erased"])})
    tally[UNDERAGE] = target.execute(SQL["drop_underage"])
    if stored := target.execute(SQL["fill_in"]):
        corrected = ids("correct_profiles") | ids("correct_pauses") | ids("correct_plans")
        kept = ids("still_differ")
        tally[UPDATED], tally[CHANGED_HERE] = len(corrected - kept), len(kept)
        tally[UNCHANGED] = stored - len(corrected | kept)
    target.execute(SQL["add"], free=DEFAULT_PLAN)
    return tally + Counter({ADDED: len(people) - tally.total()})

"""A model's chance of a like for the pairs in a file, from what Postgres knows of the people."""

import csv
import re
import time
from pathlib import Path
from typing import TextIO

import numpy as np
import pyarrow as pa

from features import catalog
from features.people import PROFILE_COLUMNS, People
from infra.errors import MatchdeckError
from infra.store.postgres import Connection, load_queries
from matchdeck.importing.reading.rows import Column
from matchdeck.importing.reading.source import Options, Source
from matchdeck.importing.subjects import ERASED, Subjects
from models.scoring.model import Model

SIDES = ("swiper", "target")
COLUMNS = {**PROFILE_COLUMNS, "behaviour": "f.behaviour"}
SQL = load_queries(__file__, "predictions.sql")
PEOPLE = SQL["people"].format(columns=", ".join(COLUMNS.values()))

# What a spreadsheet would run as a formula. A signed number, such as +33612345678, is none.
_FORMULA = re.compile(r"[=@]|[+-](?![0-9.]*$)")


class _Pairs(Source):
    def refusal(self, reason: str) -> MatchdeckError:
        return MatchdeckError(f"Nothing was predicted from {self.name}: {reason}.")


def write(db: Connection, model: Model, file: Path, encoding: str, output: TextIO) -> None:
    """One row for each of the file's, in its order. Nothing is written until all are checked."""
    pairs = _Pairs(file, dict.fromkeys(SIDES, Column()), Options(encoding))
    subjects = Subjects(db)
    for rows in pairs.read():
        for side in SIDES:
            ids = np.asarray(subjects.ids(rows[side]).fill_null(ERASED))
            rows.reject(pa.array(ids <= ERASED), side, "has no profile")
    if pairs.faults:
        raise pairs.refusal(f"{pairs.faults}. Fix or remove these rows")

    table = csv.writer(output, lineterminator="\n")
    table.writerow([*SIDES, "like_probability"])
    if not subjects.people():
        return
    people = _load(db, subjects.people())
    for rows in pairs.read():
        places = (people.id.searchsorted(subjects.ids(rows[side])) for side in SIDES)
        chances = model.predict(catalog.matrix(model.features, *(people[at] for at in places)))
        names = (map(as_text, rows[side].to_pylist()) for side in SIDES)
        table.writerows(zip(*names, map("{:.6f}".format, chances.tolist()), strict=True))


def as_text(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) else cell


def _load(db: Connection, ids: list[int]) -> People:
    rows = db.execute(PEOPLE, [ids], binary=True).fetchall()
    return People(dict(zip(COLUMNS, zip(*rows, strict=True), strict=True)), time.time())

"""A model's chance of a like for the pairs in a file, from what Postgres knows of the people."""

import csv
import re
import time
from collections.abc import Collection
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pyarrow as pa

from features import behaviour, catalog, impressions
from features.people import PROFILE_COLUMNS, People
from features.ragged import Array
from features.vocabulary import Decision
from infra.errors import MatchdeckError
from infra.store.postgres import Connection, load_queries
from infra.store.swipes import BlockingSwipeStore
from matchdeck.importing.reading.rows import Column
from matchdeck.importing.reading.source import Options, Source
from matchdeck.importing.subjects import ERASED, Subjects
from models import registry
from models.learning import session
from models.scoring.model import Model

SIDES = ("swiper", "target")
COLUMNS = {**PROFILE_COLUMNS, "behaviour": "f.behaviour"}
SQL = load_queries(__file__, "predictions.sql")
PEOPLE = SQL["people"].format(columns=", ".join(COLUMNS.values()))
_SWIPE = np.dtype([("target", "i8"), ("liked", "?"), ("at", "f8")])

# What a spreadsheet would run as a formula. A signed number, such as +33612345678, is none.
_FORMULA = re.compile(r"[=@]|[+-](?![0-9.]*$)")


class _Pairs(Source):
    def refusal(self, reason: str) -> MatchdeckError:
        return MatchdeckError(f"Nothing was predicted from {self.name}: {reason}.")


def write(
    db: Connection,
    swipes: BlockingSwipeStore,
    model: Model,
    file: Path,
    encoding: str,
    output: TextIO,
) -> None:
    """One row for each of the file's, in its order. Nothing is written until all are checked."""
    pairs = _Pairs(file, dict.fromkeys(SIDES, Column()), Options(encoding))
    subjects = Subjects(db)
    swipers: set[int] = set()
    for rows in pairs.read():
        for side in SIDES:
            ids = np.asarray(subjects.ids(rows[side]).fill_null(ERASED))
            rows.reject(pa.array(ids <= ERASED), side, "has no profile")
            swipers.update(ids.tolist() if side == "swiper" else ())
    if pairs.faults:
        raise pairs.refusal(f"{pairs.faults}. Fix or remove these rows")

    table = csv.writer(output, lineterminator="\n")
    table.writerow([*SIDES, "like_probability"])
    if not subjects.people():
        return
    people = _as_served(db, swipes, subjects.people(), swipers)
    for rows in pairs.read():
        places = (people.id.searchsorted(subjects.ids(rows[side])) for side in SIDES)
        chances = model.predict(catalog.matrix(model.features, *(people[at] for at in places)))
        names = (map(as_text, rows[side].to_pylist()) for side in SIDES)
        table.writerows(zip(*names, map("{:.6f}".format, chances.tolist()), strict=True))


def as_text(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) else cell


def _as_served(
    db: Connection, swipes: BlockingSwipeStore, ids: Collection[int], swipers: Collection[int]
) -> People:
    """As a live build sees them: with first impressions, and the swipers' latest swipes learned."""
    people, now = _load(db, ids), time.time()
    records, states = list(people["behaviour"]), behaviour.state(known := People(people, now))
    for row in known.id.searchsorted(list(swipers)):
        latest = _latest(swipes, int(known.id[row]))
        if session.has_news(states[[row]], latest["at"]):
            met = People(_load(db, latest["target"].tolist()), now)
            latest = latest[np.isin(latest["target"], met.id)]
            swiped = met[met.id.searchsorted(latest["target"])]
            records[row] = session.refreshed(known[[row]], swiped, latest["liked"], latest["at"])
    served = People({**people, "behaviour": records}, now)
    impressions.give(served, registry.in_service(db).impressions)
    return served


def _latest(swipes: BlockingSwipeStore, person: int) -> Array:
    """Imported ones too, which `swipes.latest` leaves out."""
    rows = [
        (target, decision >= Decision.LIKE, at.timestamp())
        for page in swipes.history(person)
        for target, decision, at in page
        if decision != Decision.UNDONE
    ]
    found = np.array(rows, _SWIPE)
    return found[np.argsort(found["at"], kind="stable")[-session.LATEST :]]


def _load(db: Connection, ids: Collection[int]) -> dict[str, list[Any]]:
    """The columns of `People`, in order of id."""
    rows = db.execute(PEOPLE, [list(ids)], binary=True).fetchall()
    return {name: [row[place] for row in rows] for place, name in enumerate(COLUMNS)}

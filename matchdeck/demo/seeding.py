"""Putting a synthetic population into Postgres, by the same path as a file."""

from datetime import datetime
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from infra.app.file import read_app_file
from infra.app.store import in_force
from infra.errors import MatchdeckError
from infra.settings import Settings
from infra.store.postgres import Connection
from matchdeck.demo import app, history, population
from matchdeck.demo.queries import SQL
from matchdeck.demo.tastes import Tastes
from matchdeck.importing.profiles import import_profiles
from matchdeck.importing.subjects import Subjects
from matchdeck.importing.swipes import import_swipes

USUAL_PEOPLE = 10_000
PEOPLE_PER_CITY = 150  # a small demo lives in fewer cities, or many would have nobody near them
ELSEWHERE = (
    "The demo must not mix with real people, and {}. Give it a place of its own: set"
    " MATCHDECK_HOME to a new folder, and unset the other MATCHDECK_ variables."
)


class Demo(NamedTuple):
    people: int
    generated_at: datetime
    loaded: bool


def claim(db: Connection, settings: Settings, people: int) -> Demo:
    """Make an empty installation a demo, or find the demo that it already is."""
    if settings.oidc_issuer:
        raise MatchdeckError(ELSEWHERE.format("this installation has an identity provider"))
    db.execute(SQL["claim"], {"people": people})
    if not (row := db.execute(SQL["read"]).fetchone()):
        raise MatchdeckError(ELSEWHERE.format("this database holds some"))
    return Demo(*row)


def load(db: Connection, demo: Demo) -> None:
    """Import the people and their history. After an interruption, this finishes the same ones."""
    people = population_of(demo)
    table, tastes = people.table(), Tastes(people)
    if in_force(db) == read_app_file(app.APP_FILE):  # under someone's own file, they answer nothing
        answers = app.answers(people)
        table = pa.table(dict(zip(table.column_names, table.columns, strict=True)) | answers)
        tastes = app.TastesWithGoals(people, answers["goal"])
    import_profiles(db, table)
    import_swipes(db, history_of(tastes))
    db.execute(SQL["mark_loaded"])


def population_of(demo: Demo) -> population.Population:
    cities = max(1, demo.people // PEOPLE_PER_CITY)
    return population.generate(demo.people, largest=cities, now=demo.generated_at)


def history_of(tastes: Tastes) -> pa.Table:
    """It leaves everyone some cards to swipe."""
    return history.generate(tastes, most_of_town=0.6)


def load_people(db: Connection, people: population.Population) -> NDArray[np.int64]:
    """Import them, and return their ids by index."""
    import_profiles(db, people.table())
    return Subjects(db).ids(people.subjects()).to_numpy()

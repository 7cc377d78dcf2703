"""Putting a synthetic population into Postgres, by the same path as a file."""

import numpy as np
from numpy.typing import NDArray

from infra.store.postgres import Connection
from matchdeck.demo.population import Population
from matchdeck.importing.profiles import import_profiles
from matchdeck.importing.subjects import Subjects


def load_people(db: Connection, people: Population) -> NDArray[np.int64]:
    """Import them, and return their ids by index."""
    import_profiles(db, people.table())
    return Subjects(db).ids(people.subjects()).to_numpy()

"""People and swipes written straight into Postgres, for tests to start from."""

import itertools
from dataclasses import dataclass
from datetime import UTC, date, datetime

from psycopg import sql

from features import geo
from features.vocabulary import Decision, Gender
from infra.store.swipes import open_swipe_store
from infra.store.swipes.rule import Action
from serving.auth import tokens

PARIS = (48.8566, 2.3522)


def born(age):
    """The birth date of someone who has been this age since the first of January."""
    return date(datetime.now(UTC).year - age, 1, 1)


@dataclass(frozen=True)
class Person:
    id: int
    subject: str
    token: str

    @property
    def headers(self):
        return {"Authorization": f"Bearer {self.token}"}


class World:
    def __init__(self, settings, db, prefix="person"):
        self.settings = settings
        self.db = db
        self._subjects = (f"{prefix}-{number}" for number in itertools.count(1))

    def person(self, gender="woman", seeks=tuple(Gender.__members__), age=30, at=PARIS, **columns):
        """By default everyone is eligible for everyone. `columns` are those of `profiles`."""
        subject = next(self._subjects)
        row = {
            "subject": subject,
            "name": subject.title(),
            "birth_date": born(age),
            "gender": int(Gender[gender]),
            "interested_in": int(Gender.mask(seeks)),
            "age_min": 18,
            "age_max": 99,
            "max_distance_km": 50,
            **geo.snap(*at)._asdict(),
            **columns,
        }
        person = self.insert("profiles", row, returning="id")
        return Person(person, row["subject"], tokens.issue(self.settings, row["subject"]))

    def swipe(self, swiper, target, decision=Decision.LIKE, **columns):
        row = {"swiper": swiper.id, "target": target.id, "decision": int(decision), **columns}
        self.insert("swipes", row, returning="swiper")

    def undo(self, swiper, target, client_time=None):
        undo = Action(swiper.id, target.id, Decision.UNDONE, client_time)
        with open_swipe_store(self.settings) as swipes:
            swipes.add([undo], datetime.now(UTC))

    def match(self, a, b):
        self.swipe(a, b)
        self.swipe(b, a)
        return self.value("SELECT make_match(%s, %s)", a.id, b.id)

    def admin_headers(self):
        return {"Authorization": f"Bearer {tokens.issue(self.settings, 'admin', admin=True)}"}

    def value(self, query, *parameters):
        return self.db.execute(query, parameters or None).fetchone()[0]

    def insert(self, table, row, returning):
        query = sql.SQL("INSERT INTO {} ({}) VALUES ({}) RETURNING {}").format(
            sql.Identifier(table),
            sql.SQL(", ").join(map(sql.Identifier, row)),
            sql.SQL(", ").join(sql.Placeholder() * len(row)),
            sql.Identifier(returning),
        )
        return self.value(query, *row.values())

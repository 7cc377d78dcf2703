"""The people whom a visitor can play."""

from collections import Counter
from math import sqrt
from typing import Any

from psycopg.rows import namedtuple_row

from features.vocabulary import Gender
from infra.settings import Settings
from infra.store.postgres import connect
from infra.store.swipes import open_swipe_store
from matchdeck.demo.queries import SQL

SIZE = 12


def cast(settings: Settings) -> list[Any]:
    """Of each gender in turn, those who have both matches and likes to answer.

    They have a plan with every feature, but for the last, who shows what the free one is like.
    """
    with connect(settings) as db, open_swipe_store(settings) as swipes:
        found = db.cursor(row_factory=namedtuple_row).execute(SQL["most_matched"])
        people: list[Any] = found.fetchall()
        waiting = {person.id: len(swipes.waiting_likes(person.id, 100)) for person in people}
    people.sort(key=lambda p: (-sqrt(waiting[p.id]) * (1 + min(p.matches, 6)), p.id))
    turns, taken = {}, Counter[int]()
    for person in people:
        taken[person.gender] += 3 if person.gender == Gender.nonbinary else 1
        turns[person] = taken[person.gender], person.gender
    people.sort(key=lambda person: (person.is_free, turns[person]))
    free = [person for person in people[SIZE - 1 :] if person.is_free]
    return [*people[: SIZE - 1], *free, *people[SIZE - 1 :]][:SIZE]

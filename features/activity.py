"""Who is still around. The dormant are shown only once the active have run out."""

from features import behaviour
from features.people import People, per_person
from features.ragged import Array
from features.vocabulary import DAY

DORMANT_SECONDS = 30 * DAY
AROUND_SECONDS = 7 * DAY
NEWCOMER_SECONDS = 3 * DAY
UNDER_SHOWN = 10  # recent decisions on a person's card


@per_person
def is_active(people: People) -> Array:
    """Its twin in SQL has the same name."""
    return people.now - people.last_active_at < DORMANT_SECONDS


@per_person
def needs_exposure(people: People) -> Array:
    """Whether they are new or seldom shown, and were here lately."""
    is_new = people.now - people.created_at < NEWCOMER_SECONDS
    is_around = people.now - people.last_active_at < AROUND_SECONDS
    return is_around & (is_new | (behaviour.times_shown(people) < UNDER_SHOWN))

"""Who is still around. The dormant are shown only once the active have run out."""

from features.people import People, per_person
from features.ragged import Array
from features.vocabulary import DAY

DORMANT_SECONDS = 30 * DAY


@per_person
def is_active(people: People) -> Array:
    """Its twin in SQL has the same name."""
    return people.now - people.last_active_at < DORMANT_SECONDS

"""What a person's swipes, given and received, say about them."""

from features.people import People, per_person
from features.ragged import Array

COUNTERS = ("swipes_given", "likes_given", "swipes_received", "likes_received")


@per_person
def counters(people: People) -> Array:
    return people.behaviour.padded(len(COUNTERS))


def times_shown(people: People) -> Array:
    """How often others have lately decided on the person's card."""
    return counters(people)[:, COUNTERS.index("swipes_received")]

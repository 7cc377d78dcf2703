"""Who has a new claim on a place in a deck."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from features.activity import DORMANT_SECONDS, NEWCOMER_SECONDS
from features.vocabulary import Decision
from infra.store import arrays
from infra.store.decks import Deck
from serving.core.services import Services
from serving.decks.gate import OVERLAP_SECONDS, Checked, ViewerState
from serving.decks.sql import SQL, for_viewer

MAX_LIKES = 300
MAX_SUPERS = 100
MAX_UNDONE = 100
MAX_CHANGES = 500  # changed listings examined for newcomers
MAX_CHANGES_COMPLETE = 20_000  # for a complete deck, where overlooking one costs a build

LIKES = ("like", "super")


class Arrival(NamedTuple):
    id: int
    at: float  # Unix seconds
    # like, super, undone, boosted, newcomer, changed or unblocked. Or crowd, which has no id, and
    # says that more changed than were examined.
    kind: str


async def by_swipe(services: Services, viewer: int, since: datetime) -> list[Arrival]:
    """The newest unanswered likes and undone swipes, and super likes of any age."""
    store = services.swipes
    likes = await store.waiting_likes(viewer, MAX_LIKES, since=since)
    if len(likes) == MAX_LIKES or since.timestamp() > 0:  # or else it has them all
        likes += await store.waiting_likes(viewer, MAX_SUPERS, supers_only=True)
    undone = await store.undone_since(viewer, since, MAX_UNDONE)
    kinds: dict[int, str] = {
        Decision.LIKE: "like",
        Decision.SUPER: "super",
        Decision.UNDONE: "undone",
    }
    swipes = dict.fromkeys([*(like[:3] for like in likes), *undone])
    return [Arrival(person, at.timestamp(), kinds[decision]) for person, decision, at in swipes]


async def by_profile(services: Services, viewer: ViewerState, deck: Deck) -> list[Arrival]:
    """Those who are boosted, and who joined, changed or were unblocked since the last mixing."""
    rows = await services.fetch(
        SQL["arrivals"],
        areas=arrays.literal(viewer.areas),
        since=deck.mixed_at - OVERLAP_SECONDS,
        listed_since=max(deck.mixed_at, deck.as_of) - OVERLAP_SECONDS,
        limit=MAX_CHANGES_COMPLETE if deck.complete else MAX_CHANGES,
        **for_viewer(viewer.id),
    )
    return [Arrival(*row) for row in rows]


def admitted(arrivals: Iterable[Arrival], checked: Checked, now: float) -> list[Arrival]:
    """Those who pass the gate, newest first. An old like from someone dormant is no claim."""
    kept = []
    for arrival in arrivals:
        person = checked.allowed.get(arrival.id)
        if person is None:
            kept += [arrival] if arrival.kind == "crowd" else []
        elif arrival.kind == "changed" and person.is_active:
            is_new = now - person.created_at < NEWCOMER_SECONDS
            kept.append(arrival._replace(kind="newcomer") if is_new else arrival)
        elif arrival.kind not in LIKES or person.is_active or now - arrival.at < DORMANT_SECONDS:
            kept.append(arrival)
    return sorted(kept, key=lambda arrival: (-arrival.at, arrival.id))

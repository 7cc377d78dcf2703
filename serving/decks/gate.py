"""The gate: the one statement that every card passes on its way out.

It checks each id against the tables as they are now, so no deck is too stale to be safe.
"""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from features import geo
from infra.store.decks import Deck
from serving.auth.authenticator import NoProfile
from serving.core import arrays
from serving.core.services import Services
from serving.decks.sql import SQL, for_viewer

# A row is stamped before it commits, so each look for news reaches back past the last one.
OVERLAP_SECONDS = 10
SHORT_MOVE_KM = 10  # from where a deck was built, in any number of steps


@dataclass(frozen=True)
class ViewerState:
    """A viewer, as the gate found them."""

    id: int
    version: int
    visible: bool
    cell: int
    max_distance_km: int
    now: float  # Unix seconds, by the clock of Postgres

    @property
    def areas(self) -> tuple[int, ...]:
        return geo.cover(self.cell, self.max_distance_km)

    def can_use(self, deck: Deck) -> bool:
        """Whether it was built for these preferences, and near enough to where they are now."""
        is_near = deck.cell in (0, self.cell) or geo.km_apart(deck.cell, self.cell) <= SHORT_MOVE_KM
        return is_near and deck.profile_version == self.version


@dataclass(frozen=True)
class Page:
    viewer: ViewerState
    rows: list[Any]  # each holds serving.profiles.cards.CARD_COLUMNS
    left: int  # cards of the deck behind the page, unchecked
    has_news: bool  # a like or an undo that the deck may not know of
    was_away: bool  # `last_active_at` is due for renewal


async def read_page(
    services: Services, viewer: int, deck: Deck | None, limit: int, exclude: Collection[int]
) -> Page:
    ids = [card for card in deck.cards.tolist() if card not in exclude] if deck else []
    rows = await services.fetch(
        SQL["gate"],
        ids=arrays.literal(ids),
        limit=limit,
        since=(deck.mixed_at if deck else 0.0) - OVERLAP_SECONDS,
        **for_viewer(viewer),
    )
    if not rows:
        raise NoProfile
    last = rows[-1]
    state = ViewerState(
        viewer, last.version, last.visible, last.cell, last.max_distance_km, last.now
    )
    left = len(ids) - last.place if last.place and len(rows) == limit else 0
    return Page(state, rows if last.place else [], left, last.has_news, last.was_away)


async def still_open(services: Services, viewer: int, deck: Deck) -> Deck:
    """The deck without the cards that the gate would stop."""
    rows = await services.fetch(
        SQL["open"], ids=arrays.literal(deck.cards.tolist()), **for_viewer(viewer)
    )
    allowed = {row.id for row in rows}
    return deck.with_cards({card: why for card, why in deck.by_card().items() if card in allowed})

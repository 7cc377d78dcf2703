"""The gate, which every card passes on its way out.

It asks the swipe store which ids were swiped and Postgres about the rest, both as they are now,
so no deck is too stale to be safe.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

from features import geo
from infra.store import arrays
from infra.store.decks import Deck
from infra.store.swipes.interface import Glance
from serving.auth.authenticator import NoProfile
from serving.core.app_file import app_file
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
    sees_likes: bool = True  # whether their plan shows who likes them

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
    swiped: int  # cards of the deck that the viewer has swiped
    has_news: bool  # a like or an undo that the deck may not know of
    was_away: bool  # `last_active_at` is due for renewal


@dataclass(frozen=True)
class Checked:
    allowed: dict[int, Any]  # by id, each with `created_at` and `is_active`
    swiped: set[int]

    def keep(self, deck: Deck) -> Deck:
        """The deck without the cards that the gate would stop."""
        cards = deck.by_card()
        deck = replace(deck, swipes_since=deck.swipes_since + len(self.swiped & cards.keys()))
        return deck.with_cards({card: cards[card] for card in cards if card in self.allowed})


async def read_page(
    services: Services, viewer: int, deck: Deck | None, limit: int, exclude: Collection[int]
) -> Page:
    ids, glance = [], Glance(set(), has_news=False)
    if deck:
        ids = [card for card in deck.cards.tolist() if card not in exclude]
        glance = await services.swipes.glance(viewer, ids, news_since(deck))
        ids = [card for card in ids if card not in glance.decided]
    rows = await services.fetch(
        SQL["gate"], ids=arrays.literal(ids), limit=limit, **for_viewer(viewer)
    )
    if not rows:
        raise NoProfile
    last = rows[-1]
    state = last.version, last.visible, last.cell, last.max_distance_km, last.now
    return Page(
        ViewerState(viewer, *state, sees_likes=app_file(services).plan(last.plan).see_likes),
        rows if last.place else [],
        left=len(ids) - last.place if last.place and len(rows) == limit else 0,
        swiped=len(glance.decided),
        has_news=glance.has_news,
        was_away=last.was_away,
    )


async def card_row(services: Services, viewer: int, other: int) -> Any | None:
    """What the gate gives for one person whom the viewer has not swiped."""
    ids = arrays.literal([other])
    row = await services.fetch_one(SQL["gate"], ids=ids, limit=1, **for_viewer(viewer))
    return row if row and row.place else None


async def check(services: Services, viewer: int, ids: Collection[int]) -> Checked:
    """What the gate would make of these people, without their cards."""
    swiped = (await services.swipes.glance(viewer, ids)).decided
    others = arrays.literal(person for person in ids if person not in swiped)
    rows = await services.fetch(SQL["allowed"], ids=others, **for_viewer(viewer))
    return Checked({row.id: row for row in rows}, swiped)


def news_since(deck: Deck) -> datetime:
    return datetime.fromtimestamp(deck.mixed_at - OVERLAP_SECONDS, UTC)

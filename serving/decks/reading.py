"""One read of a deck: take it, bring it up to date, gate it, and build if it cannot fill a page."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from pydantic import BaseModel

from features.vocabulary import DAY, Source
from infra.store.decks import Deck
from models.learning import session
from serving.core.problems import Unavailable
from serving.core.services import Services
from serving.decks import arrivals, metrics
from serving.decks.builds import Builds
from serving.decks.cache import DeckCache
from serving.decks.compose import BuildRequest
from serving.decks.gate import Page, ViewerState, news_since, read_page
from serving.decks.mixing import mix_in_arrivals
from serving.decks.rankers import Rankers
from serving.decks.reasons import Reason, Reasons
from serving.decks.sql import SQL
from serving.profiles.cards import Card, make_card
from serving.profiles.store import move
from serving.swipes.likes import super_likers

LOW_WATER = 0.25  # of a deck's size, left behind the page
COMPLETE_SECONDS = 900  # how long "there is nobody else" is believed without a new search
MAX_BUILDS = 3  # for one read: a shared build may be for another profile version, or too small


class DeckPage(BaseModel):
    cards: list[Card]
    empty_reason: Reason | None


@dataclass(frozen=True)
class Reading:
    services: Services
    viewer: int
    limit: int
    held: Collection[int]  # cards that the client has already

    async def run(self, at: tuple[float, float] | None) -> DeckPage:
        cache = self.services.shared(DeckCache)
        deck = await cache.take(self.viewer)
        if at:
            await move(self.services, self.viewer, *at)
        page = await self._gate(deck)
        if page.was_away:
            await self.services.fetch(SQL["touch"], viewer=self.viewer)
        if deck and deck.profile_version > page.viewer.version:  # Postgres was restored
            await cache.discard(self.viewer)

        deck, page = await self._filled(deck, page)
        if deck is None:
            return _empty("paused")
        self._plan_ahead(deck, page)
        metrics.AGE.observe(max(0, page.viewer.now - deck.as_of))
        reasons = self.services.shared(Reasons)
        if not page.rows:
            is_held = self.held and (await read_page(self.services, self.viewer, deck, 1, ())).rows
            return _empty("all_held" if is_held else await reasons.find(page.viewer))
        reasons.forget(page.viewer)
        await cache.remember(self.viewer, deck, [row.user_id for row in page.rows], self.held)
        return DeckPage(cards=await self._cards(deck, page), empty_reason=None)

    async def _cards(self, deck: Deck, page: Page) -> list[Card]:
        likers = deck.cards[deck.sources == Source.LIKER].tolist() if page.viewer.sees_likes else []
        shown = [row.user_id for row in page.rows if row.user_id in likers]
        supers = await super_likers(self.services, self.viewer, shown)
        return [make_card(self.services, r, super_like=r.user_id in supers) for r in page.rows]

    async def _gate(self, deck: Deck | None) -> Page:
        return await read_page(self.services, self.viewer, deck, self.limit, self.held)

    async def _filled(self, deck: Deck | None, page: Page) -> tuple[Deck | None, Page]:
        """A deck that fills the page or holds everyone. A paused viewer has none."""
        outcome = "miss"
        if deck and page.viewer.can_use(deck) and page.viewer.visible:
            deck, page = await self._mixed(deck, page)
            outcome = "hit" if self._will_do(deck, page) else "short"
            if outcome == "hit" and self._has_learned(deck, page):
                deck, page = await self._ranked_again(deck, page)
        metrics.READS.labels(outcome if page.viewer.visible else "paused").inc()
        for _ in range(MAX_BUILDS):
            if not page.viewer.visible or (deck and self._will_do(deck, page)):
                break
            deck = await self.services.shared(Builds).build(self._request(deck, page))
            page = await self._gate(deck)
        if page.viewer.visible and deck is None:
            raise Unavailable
        return deck if page.viewer.visible else None, page

    def _will_do(self, deck: Deck, page: Page) -> bool:
        is_enough = len(page.rows) == self.limit or _holds_everyone(deck, page.viewer)
        return is_enough and page.viewer.can_use(deck)

    async def _mixed(self, deck: Deck, page: Page) -> tuple[Deck, Page]:
        refresh = self.services.settings.deck_refresh.total_seconds()
        is_due = page.viewer.now - deck.mixed_at >= refresh
        if not (is_due or page.has_news or (deck.complete and len(page.rows) < self.limit)):
            return deck, page
        since = news_since(deck)
        news = await arrivals.by_swipe(self.services, self.viewer, since) if page.has_news else []
        fresh = await mix_in_arrivals(self.services, page.viewer, deck, self.held, news)
        await self.services.shared(DeckCache).put(self.viewer, fresh)
        shown = [card for card in fresh.cards.tolist() if card not in self.held][: self.limit]
        is_same = shown == [row.user_id for row in page.rows]
        return fresh, page if is_same else await self._gate(fresh)

    def _has_learned(self, deck: Deck, page: Page) -> bool:
        """Whether a newcomer has swiped enough since the deck was built to change its order."""
        swipes = deck.swipes_then + deck.swipes_since + page.swiped
        is_due = bool(deck.model_version) and session.is_due(deck.swipes_then, swipes)
        return is_due and self._is_assigned(deck)

    async def _ranked_again(self, deck: Deck, page: Page) -> tuple[Deck | None, Page]:
        """The cards that were served keep their order. The rest compete with a new sample."""
        served = {*await self.services.shared(DeckCache).served(self.viewer), *self.held}
        cards = deck.by_card()
        kept = deck.with_cards({card: cards[card] for card in cards if card in served})
        request = replace(self._request(kept, page), reconsidered=cards.keys() - served)
        try:
            fresh = await self.services.shared(Builds).build(request)
        except Unavailable:  # too busy; the old order will do
            return deck, page
        return fresh, await self._gate(fresh)

    def _plan_ahead(self, deck: Deck, page: Page) -> None:
        settings, rankers = self.services.settings, self.services.shared(Rankers)
        if not rankers.loaded.is_set():
            return
        is_old = page.viewer.now - deck.as_of > settings.deck_ttl.total_seconds()
        if is_old or not self._is_assigned(deck):
            self.services.shared(Builds).refill(self._request(None, page))
        elif page.left < LOW_WATER * settings.deck_size and not deck.complete:
            self.services.shared(Builds).refill(self._request(deck, page))

    def _is_assigned(self, deck: Deck) -> bool:
        wanted = self.services.shared(Rankers).assign(self.viewer)
        return (deck.model_version, deck.arm) == (wanted.model_version, wanted.arm)

    def _request(self, deck: Deck | None, page: Page) -> BuildRequest:
        size = max(self.services.settings.deck_size, self.limit + len(self.held))
        is_good = deck and page.viewer.can_use(deck) and self._is_assigned(deck)
        return BuildRequest(page.viewer, deck if is_good else None, size, self.held)


def _holds_everyone(deck: Deck, viewer: ViewerState) -> bool:
    """Birthdays change who is eligible at midnight, and leave no trace to mix in."""
    is_recent = viewer.now - deck.as_of < COMPLETE_SECONDS
    is_todays = viewer.now // DAY <= deck.as_of // DAY
    return deck.complete and is_recent and is_todays and deck.cell == viewer.cell


def _empty(reason: Reason) -> DeckPage:
    metrics.EMPTY.labels(reason).inc()
    return DeckPage(cards=[], empty_reason=reason)

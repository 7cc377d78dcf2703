"""Where decks are kept between reads. Nothing here fails when Redis does."""

from collections.abc import Collection, Sequence

from cachetools import TTLCache

from infra.store import arrays, keys
from infra.store.decks import Deck, put_command
from infra.store.redis import load_script
from infra.store.served import encode_many
from serving.core.limits import RateLimit
from serving.core.problems import RateLimited
from serving.core.services import Services

REMEMBER_SERVED = load_script(__file__, "remember_served.lua")
SERVED_SECONDS = 12 * 3600
PAUSE_SECONDS = 30 * 60  # that ends a session
MAX_SERVED = 500


class DeckCache:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._limit = RateLimit("deck", services.settings.deck_reads_per_minute)
        self._run = services.redis.run
        # The decks that Redis would not take, so that an outage is not a build on every read.
        self._spare: TTLCache[int, Deck] = TTLCache(10_000, 300)

    async def take(self, viewer: int) -> Deck | None:
        """The viewer's deck, at the cost of one read of their allowance."""
        spent, value = await self._run(self._limit.command(viewer), ("GET", keys.deck(viewer)))
        if wait := self._limit.wait(self._services, viewer, spent):
            raise RateLimited(retry_after=wait)
        return self._spare.get(viewer) or (Deck.decode(value) if value else None)

    async def peek(self, viewer: int) -> Deck | None:
        (value,) = await self._run(("GET", keys.deck(viewer)))
        return Deck.decode(value) if value else None

    async def put(self, viewer: int, deck: Deck) -> None:
        self._spare.pop(viewer, None)
        if await self._run(put_command(viewer, deck, self._services.settings.deck_ttl)) == [None]:
            self._spare[viewer] = deck

    async def discard(self, viewer: int) -> None:
        await self._run(("DEL", keys.deck(viewer)))

    async def remember(
        self, viewer: int, deck: Deck, served: Sequence[int], held: Collection[int]
    ) -> None:
        """Leave each served card's origin for its swipe to pick up."""
        places = {card: place for place, card in enumerate(deck.cards.tolist())}
        rows = [places[card] for card in served]
        sources, chances = deck.sources[rows].tolist(), deck.chances[rows].tolist()
        origins = encode_many(deck.model_version, deck.arm, sources, chances)
        names = keys.served(viewer), keys.session(viewer)
        limits = SERVED_SECONDS, PAUSE_SECONDS, MAX_SERVED
        ids = arrays.literal(held), arrays.literal(served)
        await self._run(("EVAL", REMEMBER_SERVED, len(names), *names, *limits, *ids, origins))

    async def served(self, viewer: int) -> set[int]:
        """The cards that the viewer was lately served."""
        (cards,) = await self._run(("HKEYS", keys.served(viewer)))
        return set(map(int, cards or ()))

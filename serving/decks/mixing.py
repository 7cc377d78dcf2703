"""Bringing a deck up to date without building it again.

Likers, newcomers and boosted people move into the next cards, all in the same way and to places
drawn by lot, so that a card's place does not tell which of them it is.
"""

import random
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Any

from features.vocabulary import Source
from infra.store.decks import Deck
from models.builder import NEWCOMER_SECONDS
from serving.core.services import Services
from serving.decks.gate import OVERLAP_SECONDS, Seeker, still_open
from serving.decks.sql import SQL, bigints, for_viewer

NEXT_CARDS = 10
MAX_LIKERS = 20  # in one mixing; the others wait for the next build
MAX_PROMOTED = 3  # newcomers in one mixing, and as many boosted people
MAX_CHANGES = 500  # changed listings examined in one mixing

Cards = dict[int, int]  # in order, each with its Source


async def freshen(services: Services, seeker: Seeker, deck: Deck, held: Collection[int]) -> Deck:
    """Mix in whoever arrived since the last time. `held` are the cards that the client has."""
    arrivals = await services.fetch(
        SQL["arrivals"],
        areas=bigints(seeker.areas),
        since=deck.mixed_at - OVERLAP_SECONDS,
        listed_since=max(deck.mixed_at, deck.as_of) - OVERLAP_SECONDS,
        new_for=timedelta(seconds=NEWCOMER_SECONDS),
        limit=MAX_CHANGES,
        **for_viewer(seeker.id),
    )
    if arrivals or not deck.mixed_at:
        deck = mix(await still_open(services, seeker.id, deck), arrivals, held)
        if len(deck.cards) > (most := 2 * services.settings.deck_size + len(held) + 100):
            deck = replace(deck.holding(dict(list(deck.by_card().items())[:most])), complete=False)
    return replace(deck, mixed_at=seeker.now)


def mix(deck: Deck, arrivals: Sequence[Any], held: Collection[int]) -> Deck:
    """`arrivals` are rows of (id, at, kind), newest first. A repeat changes nothing."""
    by_kind: dict[str, list[int]] = defaultdict(list)
    for person, _, kind in arrivals:
        by_kind[kind].append(person)
    cards = deck.by_card()
    # The viewer cannot know the times, and so cannot replay the draw.
    lots = random.Random(repr([tuple(arrival) for arrival in arrivals]))

    # A build ranks likers at the very top, which would give them away: scatter those too.
    placed = set(held) | {card for card in cards if cards[card] == Source.LIKER and deck.mixed_at}
    supers = [card for card in by_kind["super"] if card not in placed][:MAX_LIKERS]
    promoted = _promoted(deck, by_kind, placed | set(supers), lots)
    undone = [card for card in by_kind["undone"] if card not in cards]
    first = dict.fromkeys(undone, int(Source.LIVE)) | dict.fromkeys(supers, int(Source.LIKER))

    ahead = {card: cards[card] for card in cards if card in held} | first
    promoted = {card: why for card, why in promoted.items() if card not in ahead}
    rest = {card: cards[card] for card in cards if card not in ahead and card not in promoted}
    cards = ahead | _scatter(promoted, rest, lots)
    if deck.complete:  # it stays so only by taking in everyone
        cards |= {card: Source.LIVE for card, _, _ in arrivals if card and card not in cards}
    return replace(deck.holding(cards), complete=deck.complete and not by_kind["crowd"])


def _promoted(
    deck: Deck, by_kind: dict[str, list[int]], placed: set[int], lots: random.Random
) -> Cards:
    """Who moves into the next cards."""
    cards = deck.by_card()
    likers = [card for card in by_kind["like"] if card not in placed][:MAX_LIKERS]
    likers += [card for card in cards if cards[card] == Source.LIKER and card not in placed]
    promoted = dict.fromkeys(likers, int(Source.LIKER))
    taken = placed | set(promoted)

    newcomers = [card for card in by_kind["newcomer"] if card not in taken and card not in cards]
    boosted = [c for c in by_kind["boosted"] if c not in taken and cards.get(c) != Source.RESERVED]
    others = dict.fromkeys(newcomers[:MAX_PROMOTED], int(Source.NEWCOMER))
    others |= dict.fromkeys(_some(boosted, MAX_PROMOTED, lots), int(Source.RESERVED))

    # A card that turns up between two reads must not be a liker for sure: each brings a decoy.
    if deck.mixed_at:
        later = [card for card in list(cards)[NEXT_CARDS:] if card not in taken]
        others = {card: cards[card] for card in _some(later, len(promoted), lots)} | others
    return promoted | others


def _some(cards: list[int], count: int, lots: random.Random) -> list[int]:
    return lots.sample(cards, min(count, len(cards)))


def _scatter(promoted: Cards, rest: Cards, lots: random.Random) -> Cards:
    """Put `promoted` in random places near the top of `rest`, which keeps its order."""
    order = list(rest.items())
    likers = sum(why == Source.LIKER for why in promoted.values())
    window = min(max(NEXT_CARDS, 2 * likers, len(promoted)), len(promoted) + len(rest))
    places = lots.sample(range(window), len(promoted))
    for place, card in sorted(zip(places, promoted.items(), strict=True)):
        order.insert(place, card)
    return dict(order)

"""Bringing a deck up to date without building it again.

Likers, newcomers and boosted people move into the next cards, all in the same way and to places
drawn by lot, so that a card's place does not tell which of them it is.
"""

import random
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Any

from features.vocabulary import Source
from infra.store.decks import Deck
from models.decks.builder import NEWCOMER_SECONDS
from serving.core import arrays
from serving.core.services import Services
from serving.decks.gate import OVERLAP_SECONDS, ViewerState, still_open
from serving.decks.sql import SQL, for_viewer

NEXT_CARDS = 10
MAX_LIKERS = 20  # in one mixing; the others wait for the next build
MAX_PROMOTED = 3  # newcomers in one mixing, and as many boosted people
MAX_GROWTH = 200  # cards by which mixing and refills may lengthen a deck
MAX_CHANGES = 500  # changed listings examined for newcomers
MAX_CHANGES_COMPLETE = 20_000  # for a complete deck, where overlooking one costs a build

Cards = dict[int, int]  # in order, each with its Source


async def mix_in_arrivals(
    services: Services, viewer: ViewerState, deck: Deck, held: Collection[int]
) -> Deck:
    """Mix in whoever arrived since the last time. `held` are the cards that the client has."""
    arrivals = await services.fetch(
        SQL["arrivals"],
        areas=arrays.literal(viewer.areas),
        since=deck.mixed_at - OVERLAP_SECONDS,
        listed_since=max(deck.mixed_at, deck.as_of) - OVERLAP_SECONDS,
        new_for=timedelta(seconds=NEWCOMER_SECONDS),
        limit=MAX_CHANGES_COMPLETE if deck.complete else MAX_CHANGES,
        **for_viewer(viewer.id),
    )
    if arrivals or not deck.mixed_at:
        deck = mix(await still_open(services, viewer.id, deck), arrivals, held)
        most = services.settings.deck_size + len(held) + MAX_GROWTH
        if len(deck.cards) > most:
            deck = replace(
                deck, cards=deck.cards[:most], sources=deck.sources[:most], complete=False
            )
    return replace(deck, mixed_at=viewer.now, cell=deck.cell or viewer.cell)


def mix(deck: Deck, arrivals: Sequence[Any], held: Collection[int]) -> Deck:
    """`arrivals` are rows of (id, at, kind), newest first. A repeat changes nothing."""
    # The viewer cannot know the times, and so cannot replay the draw.
    rng = random.Random(repr([tuple(arrival) for arrival in arrivals]))
    cards = deck.by_card()

    top = {card: cards[card] for card in cards if card in held}

    def arrived(kind: str) -> list[int]:
        return [card for card, _, its_kind in arrivals if its_kind == kind and card not in top]

    top |= {card: Source.LIVE for card in arrived("undone") if card not in cards}
    top |= dict.fromkeys(arrived("super")[:MAX_LIKERS], Source.LIKER)
    rest = {card: cards[card] for card in cards if card not in top}

    promoted = _likers(rest, arrived("like"), rng, is_first=not deck.mixed_at)
    others = [card for card in arrived("newcomer") if card not in rest][:MAX_PROMOTED]
    promoted = dict.fromkeys(others, int(Source.NEWCOMER)) | promoted
    waiting = [c for c in arrived("boosted") if rest.get(c) not in (Source.BOOSTED, Source.LIKER)]
    promoted = dict.fromkeys(_some(waiting, MAX_PROMOTED, rng), int(Source.BOOSTED)) | promoted

    cards = top | _scatter(promoted, rest, rng)
    if deck.complete:  # it stays so only by taking in everyone
        cards |= {card: Source.LIVE for card, _, _ in arrivals if card and card not in cards}
    return replace(deck.with_cards(cards), complete=deck.complete and not arrived("crowd"))


def _likers(cards: Cards, likes: list[int], rng: random.Random, is_first: bool) -> Cards:
    """The cards that move on account of likes."""
    placed = [card for card in cards if cards[card] == Source.LIKER]
    if is_first:  # a build ranks likers at the very top, which would give them away
        return dict.fromkeys(likes[:MAX_LIKERS] + placed, Source.LIKER)
    likers = [card for card in likes if card not in placed][:MAX_LIKERS]
    # Each brings a decoy, or else the one card that turns up between two reads is a liker.
    later = [card for card in list(cards)[NEXT_CARDS:] if cards[card] != Source.LIKER]
    decoys = _some([card for card in later if card not in likers], len(likers), rng)
    return {card: cards[card] for card in decoys} | dict.fromkeys(likers, Source.LIKER)


def _some(cards: list[int], count: int, rng: random.Random) -> list[int]:
    return rng.sample(cards, min(count, len(cards)))


def _scatter(promoted: Cards, cards: Cards, rng: random.Random) -> Cards:
    """Put `promoted` in random places near the top. The other cards keep their order."""
    order = [(card, why) for card, why in cards.items() if card not in promoted]
    likers = sum(why == Source.LIKER for why in promoted.values())
    window = min(max(NEXT_CARDS, 2 * likers, len(promoted)), len(promoted) + len(order))
    places = rng.sample(range(window), len(promoted))
    for place, card in sorted(zip(places, promoted.items(), strict=True)):
        order.insert(place, card)
    return dict(order)

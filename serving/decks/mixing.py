"""Bringing a deck up to date without building it again.

Likers, newcomers and boosted people move into the next cards, all in the same way and to places
drawn at random, so that a card's place does not tell which of them it is. A viewer whose plan hides
who likes them could still compare one read with the next. For them a like moves nothing, and a
new deck has only a few likers, who are spread over all of it.
"""

import math
import random
from collections.abc import Collection, Sequence
from dataclasses import replace

from features.vocabulary import Source
from infra.store.decks import Deck
from serving.core.services import Services
from serving.decks import arrivals, gate
from serving.decks.arrivals import Arrival
from serving.decks.gate import ViewerState

NEXT_CARDS = 10
MAX_LIKERS = 20  # in one mixing; the others wait for the next build
MAX_PROMOTED = 3  # newcomers in one mixing, and as many boosted people
MAX_GROWTH = 200  # cards by which mixing and refills may lengthen a deck

Cards = dict[int, int]  # in order, each with its Source


async def mix_in_arrivals(
    services: Services,
    viewer: ViewerState,
    deck: Deck,
    held: Collection[int],
    by_swipe: Sequence[Arrival],
) -> Deck:
    """Mix in whoever arrived since the last time. `held` are the cards that the client has."""
    found = [*by_swipe, *await arrivals.by_profile(services, viewer, deck)]
    has_likers_on_top = not deck.mixed_at and Source.LIKER in deck.sources.tolist()
    if found or has_likers_on_top:
        ids = {*deck.cards.tolist(), *(arrival.id for arrival in found)}
        checked = await gate.check(services, viewer.id, ids)
        found = arrivals.admitted(found, checked, viewer.now)
        deck = mix(checked.keep(deck), found, held, hide_likers=not viewer.sees_likes)
        most = services.settings.deck_size + len(held) + MAX_GROWTH
        if len(deck.cards) > most:
            deck = deck.with_cards(dict(list(deck.by_card().items())[:most]))
            deck = replace(deck, complete=False)
    return replace(deck, mixed_at=viewer.now, cell=deck.cell or viewer.cell)


def mix(
    deck: Deck, found: Sequence[Arrival], held: Collection[int], *, hide_likers: bool = False
) -> Deck:
    """`found` is newest first. A repeat changes nothing."""
    # The viewer cannot know the times, and so cannot replay the draw.
    rng = random.Random(repr([deck.as_of, *map(tuple, found)]))
    cards, is_first = deck.by_card(), not deck.mixed_at

    top = {card: cards[card] for card in cards if card in held}

    def arrived(kind: str) -> list[int]:
        return [card for card, _, its_kind in found if its_kind == kind and card not in top]

    top |= {card: Source.LIVE for card in arrived("undone") if card not in cards}
    if not hide_likers:
        top |= dict.fromkeys(arrived("super")[:MAX_LIKERS], Source.LIKER)
    rest = {card: cards[card] for card in cards if card not in top}

    promoted = {} if hide_likers else _likers(rest, arrived("like"), rng, is_first)
    if hide_likers and is_first:
        rest = _with_likers_hidden(rest, rng, keep_all=deck.complete)
    others = [card for card in arrived("newcomer") if card not in rest][:MAX_PROMOTED]
    promoted = dict.fromkeys(others, int(Source.NEWCOMER)) | promoted
    waiting = [c for c in arrived("boosted") if rest.get(c) not in (Source.BOOSTED, Source.LIKER)]
    promoted = dict.fromkeys(_some(waiting, MAX_PROMOTED, rng), int(Source.BOOSTED)) | promoted

    cards = top | _scatter(promoted, rest, rng)
    if deck.complete:  # it stays so only by taking in everyone
        cards |= {card: Source.LIVE for card, _, _ in found if card and card not in cards}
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


def _with_likers_hidden(cards: Cards, rng: random.Random, keep_all: bool) -> Cards:
    likers = [card for card in cards if cards[card] == Source.LIKER]
    likers = likers if keep_all else likers[: most_hidden_likers(len(cards))]
    others = {card: why for card, why in cards.items() if why != Source.LIKER}
    return _scatter(dict.fromkeys(likers, Source.LIKER), others, rng, anywhere=True)


def most_hidden_likers(cards: int) -> int:
    """So few that a card is still unlikely to be a liker's."""
    return math.ceil(cards / 10)


def _some(cards: list[int], count: int, rng: random.Random) -> list[int]:
    return rng.sample(cards, min(count, len(cards)))


def _scatter(promoted: Cards, cards: Cards, rng: random.Random, anywhere: bool = False) -> Cards:
    """Put `promoted` in random places, as a rule near the top. The others keep their order."""
    order = [(card, why) for card, why in cards.items() if card not in promoted]
    window = len(promoted) + len(order)
    if not anywhere:
        likers = sum(why == Source.LIKER for why in promoted.values())
        window = min(window, max(NEXT_CARDS, 2 * likers, len(promoted)))
    places = rng.sample(range(window), len(promoted))
    for place, card in sorted(zip(places, promoted.items(), strict=True)):
        order.insert(place, card)
    return dict(order)

"""Spreading attention, so that likes turn into matches.

Ranking by the chance of a match sends everyone to the same few people, who cannot answer them
all. A candidate's *demand* is the matches that all decks together offer them, where a card at
rank k is looked at with chance 1/k. A card is worth its match chance, less the chance that the
like drowns in that demand. The rule needs calibrated probabilities.
"""

import numpy as np

from features.activity import is_active
from features.people import People, per_person
from features.ragged import Array, Ragged
from features.vocabulary import DAY, Source
from models.decks.options import DeckOptions

GRACE_DAYS = 3
HALF_GONE_DAYS = 14  # after the grace
DORMANT = 1e-9  # so small that the dormant follow every active person

# One entry of a shortlist or a deck.
CARD = np.dtype(
    [
        ("id", "<i8"),
        ("like", "<f4"),  # the chance that the viewer likes the candidate
        ("liked_back", "<f4"),  # 1 for an admirer
        ("weight", "<f4"),  # the candidate's `priority`, times the day's jitter
        ("demand", "<f4"),  # on the candidate, as their tile estimated it
        ("source", "u1"),
    ]
)


def worth(
    like: Array, liked_back: Array, weight: Array, demand: Array, options: DeckOptions
) -> Array:
    answered = liked_back / (liked_back + options.congestion * demand + np.float32(1e-12))
    return like * liked_back * answered * weight


@per_person
def priority(people: People) -> Array:
    """A boost, times the chance of coming back: models learn only from those who did swipe."""
    days_away = np.maximum((people.now - people.last_active_at) // DAY - GRACE_DAYS, 0)
    presence = np.where(is_active(people), 1, DORMANT) / (1 + (days_away / HALF_GONE_DAYS) ** 2)
    return (people.boost * presence).astype(np.float32)


def known_demand(people: People) -> Array:
    """Someone with no figure gets the median of their gender here: zero would flood them."""
    demand = people.demand.copy()
    unknown = np.isnan(demand)
    for gender in np.unique(people.gender[unknown]):
        peers = people.gender == gender
        figures = demand[peers & ~unknown]
        demand[peers & unknown] = np.median(figures) if len(figures) else 0
    return demand


def order(shortlists: Ragged, demand: Array, options: DeckOptions) -> Array:
    """Viewer x place: the index in `shortlists.values` of the card there, or -1.

    `demand` has a figure for each card. Decks run best first, but for the reserved places.
    """
    cards, lengths = shortlists.values, shortlists.lengths[:, None]
    value = worth(cards["like"], cards["liked_back"], cards["weight"], demand, options)
    rank = np.arange(max(options.deck_size, lengths.max(initial=0)))
    is_card = rank < lengths
    if not len(cards):
        return np.full((len(lengths), options.deck_size), -1)
    index = shortlists.starts[:, None] + rank
    index = shortlists.starts[:, None] + _falling(value.take(index, mode="clip") * is_card)
    if len(places := options.reserved_places):
        reserved = (cards["source"] == Source.RESERVED).take(index, mode="clip") & is_card
        if reserved.any():
            index = np.take_along_axis(index, _promote(reserved, places), axis=1)
    return np.where(is_card, index, -1)[:, : options.deck_size]


def _falling(values: Array) -> Array:
    """A stable argsort of each row, highest first, of values that are not negative.

    Such floats order as their bits do, and sorting keys is several times faster than argsort.
    """
    bits = ~values.astype(np.float32).view(np.uint32)
    keys = bits.astype(np.int64) << 16 | np.arange(values.shape[1])
    keys.sort(axis=1)
    return keys & 0xFFFF


def _promote(reserved: Array, places: Array) -> Array:
    """Move the nth reserved card of a row up to the nth place, unless it is ahead of it."""
    rank = np.arange(reserved.shape[1], dtype=np.int32)
    nth = np.cumsum(reserved, axis=1, dtype=np.int32) - 1
    others_ahead = (rank - nth - 1).astype(np.float32)
    due = np.minimum(np.nonzero(reserved)[1], places.take(nth[reserved], mode="clip"))
    others_ahead[reserved] = due - nth[reserved] - 0.5
    return _falling(len(rank) - others_ahead)

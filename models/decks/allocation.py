"""Spreading attention, so that likes turn into matches.

Ranking by the chance of a match sends everyone to the same few people, who cannot answer them
all. A candidate's *demand* is the matches that all decks together offer them, where a card at
rank k is looked at with chance 1/k. A card is worth its match chance, less the chance that the
like drowns in that demand. The rule needs calibrated probabilities.
"""

import numpy as np

from features.activity import is_active
from features.people import People, per_person
from features.ragged import Array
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
        ("source", "u1"),  # 0 for an empty place
    ]
)


def worth(
    like: Array, liked_back: Array, weight: Array, demand: Array, options: DeckOptions
) -> Array:
    """p q x q / (q + congestion x demand) x weight, with as few copies as may be."""
    values = liked_back + (np.float32(options.congestion) * demand + np.float32(1e-12))
    np.divide(liked_back, values, out=values)
    for factor in (like, liked_back, weight):
        values *= factor
    return values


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


def order(shortlists: Array, demand: Array, options: DeckOptions) -> Array:
    """Viewer x place: the column of the card there. `demand` has a figure for each card."""
    return with_places_set_aside(shortlists, best_first(shortlists, demand, options), options)


def best_first(shortlists: Array, demand: Array, options: DeckOptions) -> Array:
    """Each row's columns by falling worth. Empty places come last."""
    like, liked_back, weight = (shortlists[name] for name in ("like", "liked_back", "weight"))
    values = worth(like, liked_back, weight, demand, options)
    values += np.float32(1e-35) * (shortlists["source"] > 0)
    return falling(values)


def with_places_set_aside(shortlists: Array, columns: Array, options: DeckOptions) -> Array:
    """Decks from `best_first`, with the reserved and the random cards in their places."""
    rows = np.arange(len(columns))[:, None]
    sources = shortlists["source"][rows, columns]
    return columns[rows, _set_aside(sources, options)[:, : options.deck_size]]


def falling(values: Array) -> Array:
    """A stable argsort of each row, highest first, of values that are not negative.

    Such floats order as their bits do, and sorting keys is several times faster than argsort.
    """
    keys = (~values.astype(np.float32, copy=False).view(np.uint32)).astype(np.int64)
    keys <<= 24
    keys |= np.arange(values.shape[1])
    keys.sort(axis=1)
    keys &= 2**24 - 1
    return keys


def _set_aside(sources: Array, options: DeckOptions) -> Array:
    """Reorder rows that run best first. The nth reserved card moves up to the nth reserved place,
    unless it is ahead of it. A card drawn at random takes its place whatever its worth."""
    lengths, spare = np.count_nonzero(sources, axis=1), len(options.random_places)
    reordered = np.empty(sources.shape, np.intp)
    stays, is_free = np.ones((2, *sources.shape), bool)
    for source, places in (
        (Source.RESERVED, options.reserved_places),
        (Source.RANDOM, options.random_places),
    ):
        rows, ranks = np.nonzero(sources == source)
        nth = np.arange(len(rows)) - np.searchsorted(rows, rows)
        due = np.append(places, sources.shape[1]).take(nth, mode="clip")
        moves = (due < lengths[rows]) & ((ranks + spare > due) | (source == Source.RANDOM))
        rows, ranks, due = rows[moves], ranks[moves], due[moves]
        reordered[rows, due], is_free[rows, due], stays[rows, ranks] = ranks, False, False
    reordered[is_free] = np.broadcast_to(np.arange(sources.shape[1]), sources.shape)[stays]
    return reordered

"""Settling the demand on each candidate, and with it the order of every deck.

Decks and demand depend on each other. If all viewers answered the same figures at once, they
would all turn to the same people. So they take turns, a few at a time, and each sees what the
others have chosen. After a few rounds, hardly any deck would gain by changing.

A market too large for one process is settled in parts. `tally` adds up, over all the parts, the
demand that their shortlists make. Each part then expects the others to order theirs as it does.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from features.ragged import Array, Ragged
from features.vocabulary import Source
from models.decks.allocation import best_first, order, with_places_set_aside
from models.decks.options import DeckOptions

ROUNDS = 2
TURNS = 48  # in a round
MOST_ECHO = 2  # how many times over a part counts its own changes, to stand for the other parts'
UNIT = 2.0**-30  # sums are whole numbers of this, so the order of adding cannot change them


@dataclass(frozen=True)
class Demand:
    id: Array  # sorted
    demand: Array


def even_offers(shortlists: Array, options: DeckOptions) -> Array:
    """The matches that each card offers, if a viewer's attention is spread over all their cards."""
    counts = np.count_nonzero(shortlists["source"], axis=1, keepdims=True).clip(1)
    looks = np.log(np.minimum(counts, options.deck_size) + 0.5) + np.euler_gamma  # 1 + 1/2 + ...
    return _match_chances(shortlists) * (looks / counts).astype(np.float32)


def tally(shortlists: Array, options: DeckOptions) -> dict[str, Array]:
    """Each listed candidate's `id`, and what these shortlists have `offered` them, in `UNIT`s."""
    ids, numbers = _number(shortlists)
    units = np.rint(even_offers(shortlists, options) / UNIT)
    offered = np.bincount(numbers.ravel(), units.ravel(), len(ids)).astype(np.int64)
    return {"id": ids[ids != 0], "offered": offered[ids != 0]}


def allocate(shortlists: Array, options: DeckOptions, overall: Demand | None = None) -> Ragged:
    """Each viewer's cards, in their final order. `overall` is the tally of a larger market."""
    if options.congestion and len(shortlists):
        places = _take_turns(shortlists, options, overall)
    else:
        places = order(shortlists, np.zeros(1, np.float32), options)
    decks = np.take_along_axis(shortlists, places, axis=1)
    is_card = decks["source"] > 0
    return Ragged.from_lengths(decks[is_card], is_card.sum(axis=1))


def _take_turns(shortlists: Array, options: DeckOptions, overall: Demand | None) -> Array:
    ids, numbers = _number(shortlists)
    even = even_offers(shortlists, options)
    here = np.bincount(numbers.ravel(), even.ravel(), len(ids)).astype(np.float32)
    demand = here.copy()
    if overall and len(overall.id):
        demand = overall.demand.take(np.searchsorted(overall.id, ids), mode="clip")
    echo = (demand / (here + np.float32(1e-12))).clip(1, MOST_ECHO)

    columns = np.empty(shortlists.shape, np.intp)
    looks = 1 / np.arange(1, shortlists.shape[1] + 1, dtype=np.float32)
    looks[options.deck_size :] = 0
    chances = _match_chances(shortlists)
    changes = np.zeros_like(even)  # what each card's place adds to its even offer
    for turn in list(range(min(TURNS, len(shortlists)))) * ROUNDS:
        rows = slice(turn, None, TURNS)
        cards, listed = shortlists[rows], numbers[rows]
        from_others = np.maximum(demand[listed] - even[rows] - changes[rows], 0)
        columns[rows] = best_first(cards, from_others, options)
        attention = np.empty(cards.shape, np.float32)
        np.put_along_axis(attention, columns[rows], looks, axis=1)
        change = (chances[rows] * attention - even[rows]) * echo[listed]
        np.add.at(demand, listed.ravel(), (change - changes[rows]).ravel())
        changes[rows] = change
    return with_places_set_aside(shortlists, columns, options)


def _match_chances(cards: Array) -> Array:
    """An admirer has answered already, so their card asks nothing of them."""
    return cards["like"] * cards["liked_back"] * (cards["source"] != Source.LIKER)


def _number(shortlists: Array) -> tuple[Array, Array]:
    """The distinct candidates, and each card's place among them. Hashing beats `np.unique`."""
    coded = pa.array(shortlists["id"].ravel()).dictionary_encode()
    numbers = coded.indices.to_numpy().astype(np.intp).reshape(shortlists.shape)
    return coded.dictionary.to_numpy(), numbers

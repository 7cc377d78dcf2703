"""Settling the demand on each candidate, over the shortlists of every viewer.

Demand depends on ranks and ranks on demand, so a few damped rounds bring them into line. A
round needs only sums per candidate, so the shortlists can be tallied in any number of parts.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from features.ragged import Array, Ragged
from features.vocabulary import Source
from models.decks.allocation import order
from models.decks.options import DeckOptions

ROUNDS = 4
STEP = 0.1  # larger steps swing demand from one crowd of candidates to another
UNIT = 2.0**-30  # sums are whole numbers of this, so the order of adding cannot change them

Tally = Mapping[str, Array]  # per candidate: id, offered, assumed, listed


@dataclass(frozen=True)
class Demand:
    id: Array  # sorted
    demand: Array


def settle(tally_all: Callable[[Demand | None], Tally], options: DeckOptions) -> Demand | None:
    """`tally_all` adds up `tally` over all shortlists. Without congestion, demand has no say."""
    known = None
    for _ in range(ROUNDS if options.congestion else 0):
        sums = tally_all(known)
        demand = UNIT * ((1 - STEP) * sums["assumed"] / sums["listed"] + STEP * sums["offered"])
        by_id = np.argsort(sums["id"])
        known = Demand(sums["id"][by_id], demand[by_id].astype(np.float32))
    return known


def tally(shortlists: Ragged, known: Demand | None, options: DeckOptions) -> Tally:
    """Arrange the decks by the known demand, or at first by each card's own estimate."""
    ids, numbers = _number(shortlists)
    cards = shortlists.values
    demand = cards["demand"] if known is None else _look_up(known, ids, numbers)
    places = order(shortlists, demand, options)
    attention = np.zeros(len(cards) + 1, np.float32)  # empty places write to the spare one
    attention[places] = 1 / np.arange(1, options.deck_size + 1)
    asks = cards["source"] != Source.LIKER  # an admirer has answered already
    offers = cards["like"] * cards["liked_back"] * attention[:-1] * asks

    def total(values: Array) -> Array:
        return np.bincount(numbers, np.rint(values / UNIT), len(ids)).astype(np.int64)

    listed = np.bincount(numbers, minlength=len(ids))
    return {"id": ids, "offered": total(offers), "assumed": total(demand), "listed": listed}


def decks(shortlists: Ragged, known: Demand | None, options: DeckOptions) -> Ragged:
    """Each viewer's cards, in their final order."""
    demand = shortlists.values["demand"] if known is None else _look_up(known, *_number(shortlists))
    places = order(shortlists, demand, options)
    is_card = places >= 0
    return Ragged.from_lengths(shortlists.values.take(places[is_card]), is_card.sum(axis=1))


def allocate(shortlists: Ragged, options: DeckOptions) -> Ragged:
    """The whole rule, for a market that fits in one process."""
    return decks(
        shortlists, settle(lambda known: tally(shortlists, known, options), options), options
    )


def _number(shortlists: Ragged) -> tuple[Array, Array]:
    """The distinct candidates, and each card's place among them. Hashing beats `np.unique`."""
    coded = pa.array(np.ascontiguousarray(shortlists.values["id"])).dictionary_encode()
    return coded.dictionary.to_numpy(), coded.indices.to_numpy().astype(np.intp)


def _look_up(known: Demand, ids: Array, numbers: Array) -> Array:
    return known.demand[np.searchsorted(known.id, ids)][numbers]

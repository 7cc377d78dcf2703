"""The deck builder: filter, score, pick.

A Spark task calls it for a tile, and the live refill for one viewer. It works through blocks
of similar viewers, so memory is bounded by the pool and not by the number of pairs.
"""

from collections.abc import Iterator

import numpy as np

from features import behaviour, eligibility, geo
from features.people import People, per_person
from features.ragged import Array, Ragged
from features.vocabulary import DAY, Source
from models.decks.allocation import CARD, known_demand, order, priority, worth
from models.decks.options import QUANTILES, DeckOptions
from models.decks.pairs import Pairs, eligible_pairs, find
from models.scoring.rankers import Ranker

BLOCK = 48  # viewers
NEWCOMER_SECONDS = 3 * DAY
AROUND_SECONDS = 7 * DAY
UNDER_SHOWN = 10  # decisions on a person's card
_TICKETS = (-1 / np.log1p(-QUANTILES)).astype(np.float32)  # the top k of weight x ticket: a sample


def build_decks(viewers: People, candidates: People, ranker: Ranker, options: DeckOptions) -> Array:
    """A row of `allocation.CARD`s per viewer, filled up with zeros.

    Decks are arranged by the demand that the candidates carry, which the batch has settled.
    """
    cards = shortlists(viewers, candidates, ranker, options)
    return np.append(cards.values, np.zeros(1, CARD))[order(cards, cards.values["demand"], options)]


def shortlists(viewers: People, candidates: People, ranker: Ranker, options: DeckOptions) -> Ragged:
    """Each viewer's `allocation.CARD`s that are worth most, in the candidates' id order.

    An admirer need only be in `candidates.everyone`, so that they do not swell everyone's pool.
    """
    everyone, demand = by_id(candidates.everyone), known_demand(candidates.everyone)
    shared = np.flatnonzero(np.isin(everyone.rows, candidates.rows))
    pool = everyone[shared]
    most_each = options.shortlist_size + len(options.reserved_places)
    cards, filled = np.empty(len(viewers) * most_each, CARD), 0
    starts, ends = np.zeros((2, len(viewers)), np.int64)
    for rows in blocks(viewers):
        block = viewers[rows]
        considered = np.zeros(len(everyone), bool)
        considered[shared] = eligibility.could_suit(block, pool)
        considered[find(block.admirers, everyone)[1]] = True
        pairs = eligible_pairs(block, everyone[np.flatnonzero(considered)])
        picked, bounds = _pick(within_budget(pairs, options), ranker, demand, options)
        starts[rows], ends[rows] = filled + bounds[:-1], filled + bounds[1:]
        cards[filled : filled + len(picked)] = picked
        filled += len(picked)
    return Ragged(cards[:filled], starts, ends)


def by_id(people: People) -> People:
    return people[np.argsort(people.id)]


def blocks(viewers: People) -> Iterator[Array]:
    """Rows of viewers who are alike, and so rule out much the same candidates."""
    region = geo.region(viewers.cell)
    rows = np.lexsort((viewers.id, viewers.age, region, viewers.interested_in, viewers.gender))
    return (rows[start : start + BLOCK] for start in range(0, len(rows), BLOCK))


def within_budget(pairs: Pairs, options: DeckOptions) -> Pairs:
    """The cheap first pass: a daily lottery that favours near people, and that admirers skip."""
    if not options.budget or np.diff(pairs.bounds).max() <= options.budget:
        return pairs
    draw, _ = options.draws(pairs.viewers, pairs.candidates)
    nearness = 1 / (1 + eligibility.distance_km(pairs.viewers, pairs.candidates) / 10)
    tickets = _TICKETS[draw] * nearness * priority(pairs.candidates)
    return pairs[np.flatnonzero(pairs.top(tickets, options.budget) | pairs.admires)]


def _pick(pairs: Pairs, ranker: Ranker, demand: Array, options: DeckOptions) -> tuple[Array, Array]:
    """The shortlisted cards, and their bounds by viewer."""
    viewers, candidates = pairs.viewers, pairs.candidates
    like, liked_back = pairs.chances(ranker)
    liked_back[pairs.admires] = 1
    lottery, draw = options.draws(viewers, candidates)
    weight, demand = options.noise[draw] * priority(candidates), demand[candidates.rows]
    best = pairs.top(worth(like, liked_back, weight, demand, options), options.shortlist_size)

    # Reserved places go by lot, since the model knows least about exactly these people.
    waiting = needs_exposure(candidates) & ~pairs.admires
    reserved = pairs.top(-lottery, len(options.reserved_places), among=waiting)

    kept = np.flatnonzero(best | reserved)
    cards = np.empty(len(kept), CARD)
    cards["id"], cards["weight"] = candidates[kept].id, weight[kept]
    cards["like"], cards["liked_back"] = like[kept], liked_back[kept]
    cards["demand"] = demand[kept]
    cards["source"] = Source.BATCH.value
    cards["source"][reserved[kept]] = Source.RESERVED.value
    cards["source"][pairs.admires[kept]] = Source.LIKER.value
    return cards, np.searchsorted(kept, pairs.bounds)


@per_person
def needs_exposure(people: People) -> Array:
    is_new = people.now - people.created_at < NEWCOMER_SECONDS
    is_around = people.now - people.last_active_at < AROUND_SECONDS
    return is_around & (is_new | (behaviour.times_shown(people) < UNDER_SHOWN))

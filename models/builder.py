"""The deck builder: filter, score, pick.

A Spark task calls it for a tile, and the live refill for one viewer. It works through blocks
of similar viewers, so memory is bounded by the pool and not by the number of pairs.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from features import behaviour, bloom, eligibility
from features.people import People, per_person
from features.ragged import Array, Ragged
from features.vocabulary import Source
from models.allocation import CARD, known_demand, order, worth
from models.plan import QUANTILES, Plan
from models.rankers import Ranker

BLOCK = 16  # viewers; their pairs' columns then stay in the processor's cache
NEWCOMER_SECONDS = 3 * 86400
UNDER_SHOWN = 10  # decisions on a person's card
_TICKETS = (-1 / np.log1p(-QUANTILES)).astype(np.float32)  # the top k of weight x ticket: a sample


@dataclass(frozen=True)
class Pairs:
    """Some viewers' candidates, grouped by viewer."""

    viewers: People
    candidates: People
    bounds: Array  # where each viewer's pairs start, and where the last one's end
    admires: Array  # whether the candidate already likes the viewer

    def __getitem__(self, kept: Array) -> "Pairs":
        """`kept` is in rising order."""
        bounds = np.searchsorted(kept, self.bounds)
        return Pairs(self.viewers[kept], self.candidates[kept], bounds, self.admires[kept])

    def top(self, values: Array, count: int) -> Array:
        """Each viewer's `count` pairs of the highest value, as a mask."""
        chosen = np.ones(len(values), bool)
        for start, end in pairwise(self.bounds.tolist()):
            if (excess := end - start - count) > 0:
                chosen[start + np.argpartition(values[start:end], excess - 1)[:excess]] = False
        return chosen


def build_decks(viewers: People, candidates: People, ranker: Ranker, plan: Plan) -> Array:
    """A row of `allocation.CARD`s per viewer, filled up with zeros.

    Decks are arranged by the demand that the candidates carry, which the batch has settled.
    """
    cards = shortlists(viewers, candidates, ranker, plan)
    return np.append(cards.values, np.zeros(1, CARD))[order(cards, cards.values["demand"], plan)]


def shortlists(viewers: People, candidates: People, ranker: Ranker, plan: Plan) -> Ragged:
    """Each viewer's `allocation.CARD`s that are worth most, in the candidates' id order."""
    candidates = by_id(candidates)
    demand = np.zeros(len(candidates.everyone), np.float32)
    demand[candidates.rows] = known_demand(candidates)
    cards, filled = [np.empty(0, CARD)], 0
    starts, ends = np.zeros((2, len(viewers)), np.int64)
    for rows in blocks(viewers):
        block = viewers[rows]
        pairs = eligible_pairs(block, candidates[eligibility.could_suit(block, candidates)])
        picked, bounds = _pick(within_budget(pairs, plan), ranker, demand, plan)
        starts[rows], ends[rows] = filled + bounds[:-1], filled + bounds[1:]
        cards.append(picked)
        filled += len(picked)
    return Ragged(np.concatenate(cards), starts, ends)


def by_id(people: People) -> People:
    return people[np.argsort(people.id)]


def blocks(viewers: People) -> Iterator[Array]:
    """Rows of viewers who are alike, and so rule out much the same candidates."""
    rows = np.lexsort((viewers.id, viewers.age, viewers.interested_in, viewers.gender))
    return (rows[start : start + BLOCK] for start in range(0, len(rows), BLOCK))


def eligible_pairs(
    viewers: People, candidates: People, left_after: Counter[str] | None = None
) -> Pairs:
    """The pairs that pass every filter. `candidates` is in id order."""
    allowed = np.ones((len(viewers), len(candidates)), bool)
    for name, passes in _verdicts(viewers, candidates):
        allowed &= passes
        if left_after is not None:
            left_after[name] += int(np.count_nonzero(allowed))
    cells = np.flatnonzero(allowed)
    bounds = np.searchsorted(cells, np.arange(len(viewers) + 1) * len(candidates))
    rows = np.repeat(np.arange(len(viewers)), np.diff(bounds))
    admires = _listed(viewers.admirers, candidates).ravel()[cells]
    return Pairs(viewers[rows], candidates[cells - rows * len(candidates)], bounds, admires)


def _verdicts(viewers: People, candidates: People) -> Iterator[tuple[str, Array]]:
    """Each filter's name, and the viewer x candidate matrix of who passes it."""
    column = viewers[:, None]
    yield "pool", column.id != candidates.id
    for name, allows in eligibility.FILTERS.items():
        yield name, allows(column, candidates)
    yield "blocked", ~_listed(viewers.blocked, candidates)
    yield "seen", ~bloom.has_seen(column, candidates)


def _listed(lists: Ragged, candidates: People) -> Array:
    """Viewer x candidate: whether the candidate is on the viewer's list of ids."""
    listed = np.zeros((len(lists), len(candidates)), bool)
    if len(candidates):
        ids, rows = lists.flatten()
        columns = np.searchsorted(candidates.id, ids)
        present = candidates.id.take(columns, mode="clip") == ids
        listed[rows[present], columns[present]] = True
    return listed


def within_budget(pairs: Pairs, plan: Plan) -> Pairs:
    """The cheap first pass: a daily lottery that favours near people, and that admirers skip."""
    if not plan.budget or np.diff(pairs.bounds).max() <= plan.budget:
        return pairs
    draw, _ = plan.draws(pairs.viewers, pairs.candidates)
    nearness = 1 / (1 + eligibility.distance_km(pairs.viewers, pairs.candidates) / 10)
    tickets = _TICKETS[draw] * nearness * pairs.candidates.boost
    return pairs[np.flatnonzero(pairs.top(tickets, plan.budget) | pairs.admires)]


def _pick(pairs: Pairs, ranker: Ranker, demand: Array, plan: Plan) -> tuple[Array, Array]:
    """The shortlisted cards, and their bounds by viewer."""
    viewers, candidates = pairs.viewers, pairs.candidates
    like = ranker(viewers, candidates)
    liked_back = np.where(pairs.admires, np.float32(1), ranker(candidates, viewers))
    lottery, draw = plan.draws(viewers, candidates)
    weight = plan.noise[draw] * candidates.boost
    best = pairs.top(
        worth(like, liked_back, weight, demand[candidates.rows], plan), plan.shortlist_size
    )

    # Reserved places go by lot, since the model knows least about exactly these people.
    waiting = np.flatnonzero(needs_exposure(candidates) & ~pairs.admires)
    reserved = np.zeros_like(best)
    reserved[waiting] = pairs[waiting].top(-lottery[waiting], len(plan.reserved_places))

    kept = np.flatnonzero(best | reserved)
    cards = np.empty(len(kept), CARD)
    cards["id"], cards["weight"] = candidates[kept].id, weight[kept]
    cards["like"], cards["liked_back"] = like[kept], liked_back[kept]
    cards["demand"] = demand[candidates.rows[kept]]
    reasons = [pairs.admires[kept], reserved[kept]]
    cards["source"] = np.select(reasons, [Source.LIKER, Source.RESERVED], Source.BATCH)
    return cards, np.searchsorted(kept, pairs.bounds)


@per_person
def needs_exposure(people: People) -> Array:
    is_new = people.now - people.created_at < NEWCOMER_SECONDS
    return is_new | (behaviour.times_shown(people) < UNDER_SHOWN)

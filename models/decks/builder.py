"""The deck builder: filter, retrieve, score, pick.

A Spark task calls it for a tile, and a live build for one viewer. It works through blocks of
similar viewers, so memory is bounded by the pool and not by the number of pairs.
"""

from collections.abc import Callable, Iterator

import numpy as np

from features import eligibility, geo
from features.hashing import mix
from features.people import People
from features.ragged import Array, Ragged
from features.vocabulary import Source
from models.decks.allocation import CARD, falling, known_demand, order, priority, worth
from models.decks.demand import even_offers
from models.decks.options import DeckOptions
from models.decks.pairs import admiring_pairs, allowed_pairs, find
from models.decks.retrieval import retrieve
from models.scoring.rankers import Ranker

BLOCK = 48  # viewers
PAIRS_AT_ONCE = 32768  # their columns then stay in the processor's cache
FEW_PAIRS = 512  # for so few, a call of the ranker costs more than its pairs do
LEAST_SHARE = 0.05  # of the viewers: the demand of fewer is taken to be that of so many


def build_deck(
    viewer: People,
    candidates: People,
    ranker: Ranker,
    options: DeckOptions,
    allow: Callable[[People, People], Array] = allowed_pairs,
) -> Array:
    """One viewer's `allocation.CARD`s, in order, by the demand that the candidates carry."""
    candidates, demand = by_id(candidates), np.zeros(len(candidates.everyone), np.float32)
    demand[candidates.rows] = known_demand(candidates)
    cards, rows = _shortlist(viewer, candidates, allow(viewer, candidates), ranker, demand, options)
    deck = cards[0, order(cards, demand[rows], options)[0]]
    return deck[deck["source"] > 0]


def shortlists(
    viewers: People, candidates: People, ranker: Ranker, options: DeckOptions, audience: int = 0
) -> Array:
    """A row of `allocation.CARD`s per viewer: those worth most, in no order, and zeros.

    Each block expects the demand that the blocks before it point to, and so turns to other
    people. The candidates are sought by an `audience` of such viewers, these included.
    An admirer need only be in `candidates.everyone`, so that they do not swell everyone's pool.
    """
    everyone = by_id(candidates.everyone)
    shared = np.flatnonzero(np.isin(everyone.rows, candidates.rows))
    pool, scale = everyone[shared], max(audience / max(len(viewers), 1), 1)
    demand = np.zeros(len(everyone), np.float32)  # by row of `candidates.everyone`
    lists = np.zeros((len(viewers), options.shortlist_size), CARD)
    done = 0
    for rows in blocks(viewers, options.seed):
        block = viewers[rows]
        considered = np.zeros(len(everyone), bool)
        considered[shared] = eligibility.could_suit(block, pool)
        considered[find(block.admirers, everyone)[1]] = True
        expected = demand / np.float32(max(done / len(viewers), LEAST_SHARE))
        near = everyone[np.flatnonzero(considered)]
        allowed = allowed_pairs(block, near)
        cards, listed = _shortlist(block, near, allowed, ranker, expected, options)
        done += len(rows)
        lists[rows, : cards.shape[1]] = cards
        np.add.at(demand, listed.ravel(), (scale * even_offers(cards, options)).ravel())
    return lists


def by_id(people: People) -> People:
    return people[np.argsort(people.id)]


def blocks(viewers: People, seed: int) -> Iterator[Array]:
    """Rows of viewers who are alike, and so rule out much the same candidates. Another seed
    lets other blocks choose first."""
    region = geo.region(viewers.cell)
    traits = viewers.max_distance_km, viewers.age, region, viewers.interested_in, viewers.gender
    rows = np.lexsort((mix(viewers.id, seed), *traits))
    starts = np.arange(0, len(rows), BLOCK)
    return (rows[start : start + BLOCK] for start in starts[np.argsort(mix(starts, seed))])


def _shortlist(
    viewers: People,
    candidates: People,
    allowed: Array,
    ranker: Ranker,
    demand: Array,
    options: DeckOptions,
) -> tuple[Array, Array]:
    """Viewer x card: the cards, and their rows in `candidates.everyone`, by which `demand` goes."""
    admires = admiring_pairs(viewers, candidates)
    sources = retrieve(viewers, candidates, allowed, admires, demand[candidates.rows], options)
    pairs = np.flatnonzero(sources > 0)
    counts = np.diff(np.searchsorted(pairs, np.arange(len(viewers) + 1) * len(candidates)))
    own = np.repeat(np.arange(len(viewers)), counts)
    viewer, candidate = viewers[own], candidates[pairs - own * len(candidates)]

    source = sources.ravel()[pairs]
    like, liked_back = chances(viewer, candidate, ranker)
    liked_back[source == Source.LIKER] = 1
    weight = options.noise(viewer, candidate) * priority(candidate)
    values = worth(like, liked_back, weight, demand[candidate.rows], options)
    values[(source == Source.RESERVED) | (source == Source.RANDOM)] = np.inf

    lists = Ragged.from_lengths(values, counts)
    best = falling(lists.padded())[:, : options.shortlist_size]
    is_card, kept = best < counts[:, None], np.minimum(lists.starts[:, None] + best, len(pairs) - 1)
    cards = np.empty(best.shape, CARD)
    cards["id"], cards["source"] = candidate.id[kept] * is_card, source[kept] * is_card
    cards["like"], cards["liked_back"] = like[kept] * is_card, liked_back[kept]
    cards["weight"] = weight[kept]
    return cards, candidate.rows[kept]


def chances(viewers: People, candidates: People, ranker: Ranker) -> tuple[Array, Array]:
    """Of a like, and of being liked back, for each pair.

    Viewers of a block share many candidates. The pairs are scored a few candidates at a time,
    so that each one's data is fetched from memory once and not once per viewer.
    """
    if len(viewers) <= FEW_PAIRS and (everyone := viewers.everyone) is candidates.everyone:
        there, back = (
            np.append(viewers.rows, candidates.rows),
            np.append(candidates.rows, viewers.rows),
        )
        both = np.array(ranker(everyone[there], everyone[back]), np.float32)
        return both[: len(viewers)], both[len(viewers) :]
    batch = candidates.rows // (len(candidates.everyone) // 256 + 1)
    by_candidate = batch.astype(np.uint8).argsort(kind="stable")
    like, liked_back = np.empty((2, len(viewers)), np.float32)
    for start in range(0, len(viewers), PAIRS_AT_ONCE):
        some = by_candidate[start : start + PAIRS_AT_ONCE]
        a, b = viewers[some], candidates[some]
        like[some], liked_back[some] = ranker(a, b), ranker(b, a)
    return like, liked_back

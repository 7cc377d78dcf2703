"""Which of a viewer's eligible candidates are worth the model's time.

Most are the best by a cheap estimate of what `allocation.worth` will make of them. Others go by
lot, so that the model can find whom the estimate overlooks. It all works on matrices with a row
per viewer and a column per candidate.
"""

import numpy as np

from features import behaviour, interests
from features.activity import is_active, needs_exposure
from features.geo import EARTH_RADIUS_KM
from features.hashing import mix, uniform
from features.people import People, per_person
from features.ragged import Array
from features.vocabulary import Source
from models.decks.allocation import priority, worth
from models.decks.options import DeckOptions

BY_LOT = 1 / 8  # of the budget
TRIES = 8  # candidates looked at for each that is to be drawn
VIEWERS_AT_ONCE = 16  # so that the estimate's matrices stay in the processor's cache

# What the estimate assumes of any market, since it has no model to ask.
FAR_KM, FAR_YEARS = 30, 8  # either one halves the odds of a like
SHARED_INTEREST = 0.25  # what each adds to the odds, as a share of them


def retrieve(
    viewers: People,
    candidates: People,
    allowed: Array,
    admires: Array,
    demand: Array,
    options: DeckOptions,
) -> Array:
    """Each pair's `Source`, or 0 if it is not to be scored. `demand` is per candidate."""
    counts, active = np.count_nonzero(allowed, axis=1), is_active(candidates)
    others = allowed & ~admires
    sources = allowed.view(np.uint8) * np.uint8(Source.BATCH)

    def draw(among: Array, count: int, salt: int) -> tuple[Array, Array]:
        return _by_lot(viewers, candidates, others, among, count, options.seed * 4 + salt)

    if options.budget and counts.max() > options.budget:
        drawn = round(BY_LOT * options.budget)
        for start in range(0, len(viewers), VIEWERS_AT_ONCE):
            rows = slice(start, start + VIEWERS_AT_ONCE)
            values = estimate(viewers[rows], candidates, demand, options)
            sources[rows] *= _best(values, allowed[rows], options.budget - drawn)
        sources[draw(active, drawn, 0)] = Source.BATCH
        sources[counts <= options.budget] = allowed[counts <= options.budget] * Source.BATCH
    # The model knows least about exactly these people, so it has no say.
    sources[draw(needs_exposure(candidates), len(options.reserved_places), 1)] = Source.RESERVED
    # Someone whose deck takes all the active people is shown everyone in any case.
    others[np.count_nonzero(allowed & active, axis=1) <= options.deck_size] = False
    sources[draw(active, len(options.lot_places), 2)] = Source.LOT
    sources[admires & allowed] = Source.LIKER
    return sources


def estimate(viewers: People, candidates: People, demand: Array, options: DeckOptions) -> Array:
    """Each pair's worth, from what swipes have taught of the two and from how alike they are."""
    against = _apart(viewers, candidates)
    shared = np.bitwise_count(interests.own_bits(viewers)[:, None] & interests.own_bits(candidates))
    against /= 1 + np.float32(SHARED_INTEREST) * shared
    like = _chance(-_as_viewer(viewers) @ _as_candidate(candidates).T, against)
    liked_back = _chance(-_as_candidate(viewers) @ _as_viewer(candidates).T, against)
    values = worth(like, liked_back, priority(candidates), demand, options)
    return options.shake(values, viewers, candidates)


def _chance(log_odds_against: Array, odds_against: Array) -> Array:
    odds = np.exp(log_odds_against, out=log_odds_against)
    odds *= odds_against
    odds += 1
    return np.reciprocal(odds, out=odds)


def _apart(viewers: People, candidates: People) -> Array:
    """One plus the squared distance in place and age, as a single product of matrices."""
    origin = _point(viewers)[0]
    a, b = ((_point(people) - origin).astype(np.float32) for people in (viewers, candidates))
    apart = -2 * a @ b.T
    apart += 1 + np.einsum("ik,ik->i", a, a)[:, None]
    apart += np.einsum("ik,ik->i", b, b)
    return np.maximum(apart, 1, out=apart)  # rounding, in a block that spans the globe


def _best(values: Array, allowed: Array, count: int) -> Array:
    """A mask of each row's `count` highest allowed values."""
    values *= allowed
    keys = values.view(np.int32)  # floats that are not negative order as their bits do
    return keys >= np.partition(keys, -count, axis=1)[:, -count, None]


def _by_lot(
    viewers: People, candidates: People, allowed: Array, among: Array, count: int, seed: int
) -> tuple[Array, Array]:
    """The rows and columns of up to `count` allowed pairs a viewer, the same for the same seed.

    The candidates stand shuffled in a circle, and each viewer starts at a place of their own.
    """
    columns = np.flatnonzero(among)
    if not count or not len(columns):
        return columns[:0], columns[:0]
    circle = columns[np.argsort(mix(candidates.id[columns], seed))]
    starts = (uniform(viewers.id, seed) * len(circle)).astype(int)
    tried = circle.take(starts[:, None] + np.arange(min(TRIES * count, len(circle))), mode="wrap")
    is_allowed = np.take_along_axis(allowed, tried, axis=1)
    is_drawn = is_allowed & (is_allowed.cumsum(axis=1) <= count)
    return np.nonzero(is_drawn)[0], tried[is_drawn]


@per_person
def _point(people: People) -> Array:
    place = (axis * (EARTH_RADIUS_KM / FAR_KM) for axis in (people.x, people.y, people.z))
    return np.column_stack([*place, people.age / FAR_YEARS]).astype(np.float32)


@per_person
def _as_viewer(people: People) -> Array:
    """Times another's `_as_candidate`, it gives the log-odds of liking them."""
    ones = np.ones(len(people), np.float32)
    return np.column_stack([behaviour.eagerness(people), ones, behaviour.taste(people)])


@per_person
def _as_candidate(people: People) -> Array:
    ones = np.ones(len(people), np.float32)
    return np.column_stack([ones, behaviour.appeal(people), behaviour.style(people)])

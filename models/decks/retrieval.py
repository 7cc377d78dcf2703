"""Which of a viewer's eligible candidates are worth the model's time.

Most are the best by a cheap estimate of what `allocation.worth` will make of them. Others are drawn
at random, so that the model can find whom the estimate overlooks. It all works on matrices with a
row per viewer and a column per candidate.
"""

import numpy as np

from features import behaviour, interests
from features.activity import is_active, needs_exposure
from features.geo import EARTH_RADIUS_KM
from features.hashing import uniform
from features.people import People, per_person
from features.ragged import Array
from features.vocabulary import Source
from models.decks.allocation import priority, worth
from models.decks.options import DeckOptions

RANDOM_SHARE = 1 / 8  # of the budget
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
    counts, active = _count(allowed), is_active(candidates)
    others = allowed & ~admires
    sources = allowed.view(np.uint8) * np.uint8(Source.BATCH)

    def draw(among: Array, count: int, salt: int) -> tuple[Array, Array]:
        return _at_random(others, among, count, uniform(viewers.id, 4 * options.seed + salt))

    if options.budget and len(choosy := np.flatnonzero(counts > options.budget)):
        drawn = round(RANDOM_SHARE * options.budget)
        for start in range(0, len(choosy), VIEWERS_AT_ONCE):
            rows = choosy[start : start + VIEWERS_AT_ONCE]
            values = estimate(viewers[rows], candidates, demand, options)
            sources[rows] *= _best(values, allowed[rows], options.budget - drawn)
        sources[draw(active, drawn, 0)] = Source.BATCH
    # The model knows least about exactly these people, so it has no say.
    sources[draw(needs_exposure(candidates), len(options.reserved_places), 1)] = Source.RESERVED
    # Someone whose deck takes all the active people is shown everyone in any case.
    others[_count(allowed & active) <= options.deck_size] = False
    sources[draw(active, len(options.random_places), 2)] = Source.RANDOM
    sources[admires & allowed] = Source.LIKER
    return sources


def estimate(viewers: People, candidates: People, demand: Array, options: DeckOptions) -> Array:
    """Each pair's worth, from what swipes have taught of the two and from how alike they are."""
    against = _apart(viewers, candidates)
    shared = np.bitwise_count(interests.own_bits(viewers)[:, None] & interests.own_bits(candidates))
    against /= shared + np.float32(1 / SHARED_INTEREST)
    against *= np.float32(1 / SHARED_INTEREST)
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
    a, b = _point(viewers), _point(candidates)
    apart = np.column_stack([-2 * a[:, :4], a[:, 5], a[:, 4] + 1]) @ b.T
    return np.maximum(apart, 1, out=apart)  # for rounding


def _count(pairs: Array) -> Array:
    return np.array([np.count_nonzero(row) for row in pairs])  # with `axis`, it is far slower


def _best(values: Array, allowed: Array, count: int) -> Array:
    """A mask of each row's `count` highest allowed values."""
    values *= allowed
    keys = values.view(np.int32)  # floats that are not negative order as their bits do
    return keys >= np.partition(keys, -count, axis=1)[:, -count, None]


def _at_random(allowed: Array, among: Array, count: int, starts: Array) -> tuple[Array, Array]:
    """The rows and columns of up to `count` allowed pairs a viewer.

    The candidates stand in a circle by their ids, which are random. Each viewer starts at a share
    of the way round that is their own for the day, and takes the first whom they may see.
    """
    circle = np.flatnonzero(among)
    if not count or not len(circle):
        return circle[:0], circle[:0]
    steps = np.arange(min(TRIES * count, len(circle)))
    tried = circle.take((starts * len(circle)).astype(int)[:, None] + steps, mode="wrap")
    is_allowed = allowed[np.arange(len(allowed))[:, None], tried]
    is_drawn = is_allowed & (is_allowed.cumsum(axis=1) <= count)
    return np.nonzero(is_drawn)[0], tried[is_drawn]


@per_person
def _point(people: People) -> Array:
    """Place and age, from the middle of these people; then the square of that length, and 1."""
    place = (axis * (EARTH_RADIUS_KM / FAR_KM) for axis in (people.x, people.y, people.z))
    point = np.stack([*place, people.age / FAR_YEARS])
    point -= point.mean(axis=1, keepdims=True)
    return np.array(
        [*point, np.square(point).sum(axis=0), np.ones(len(people))], np.float32
    ).T.copy()


@per_person
def _as_viewer(people: People) -> Array:
    """Times another's `_as_candidate`, it gives the log-odds of liking them."""
    ones = np.ones(len(people), np.float32)
    return np.column_stack([behaviour.eagerness(people), ones, behaviour.taste(people)])


@per_person
def _as_candidate(people: People) -> Array:
    ones = np.ones(len(people), np.float32)
    return np.column_stack([ones, behaviour.appeal(people), behaviour.style(people)])

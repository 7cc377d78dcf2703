"""Behaviour, brought forward a day at a time.

A day's swipes move each person's counters, ratings and vectors. Early swipes were read through
vectors that knew little, so now and then the vectors are fitted again on the past swipes too.
In every step a person's new record depends only on their own swipes, and on the records that
the people in those had before it. So a step can be split among machines, with the same result.
"""

import numpy as np

from features.behaviour import RANK, STATE, shown_lately
from features.hashing import mix, uniform
from features.ragged import Array
from models.learning import ratings, taste
from models.learning.schedule import Step, steps_of
from models.learning.taste import CANDIDATE, VIEWER, Belief, Side

DRIFT = 0.001  # variance that a belief gains with each day that it is used, since people change
FIRST_STYLE = 0.02  # the spread of the random style that breaks the symmetry
DAY_STEPS = 2  # of the solver
REFIT_STEPS = 3
FEWEST_TO_REFIT = 5  # swipes; with fewer, a refit would change next to nothing

SWIPE = np.dtype([("swiper", "i4"), ("target", "i4"), ("day", "i4"), ("liked", "?")])


class Ledger:
    """The behaviour of a fixed set of people. Rows are places in `ids`."""

    def __init__(self, ids: Array, states: Array | None = None) -> None:
        self.ids = ids
        self.states = np.zeros(len(ids), STATE) if states is None else states.copy()
        self.swipes = np.empty(0, SWIPE)  # in order of day
        self._open: list[tuple[Array, Array, Array]] = []
        unseen = self.states["swipes_received"] == 0
        self.states["style"][unseen] = _first_styles(ids[unseen])

    def add(self, swipers: Array, targets: Array, liked: Array) -> None:
        """Note some of the open day's swipes, by row. `states` stays as it was that morning."""
        self._open.append((swipers, targets, liked))

    def close(self, day: int) -> None:
        """Fold the open day into `states`. `day` counts from 1970."""
        before = len(self.swipes)
        swipers, targets, liked = map(np.concatenate, zip(*self._open, strict=True))
        self.remember(swipers, targets, np.full(len(liked), day), liked)
        self._open.clear()
        for step in steps_of(day, before, len(liked)):
            self.take(step)

    def remember(self, swipers: Array, targets: Array, days: Array, liked: Array) -> None:
        """Swipes of later days than those held. The order in which they come makes no odds."""
        new = np.empty(len(liked), SWIPE)
        new["swiper"], new["target"], new["day"], new["liked"] = swipers, targets, days, liked
        pairs = swipers.astype(np.int64) * len(self.ids) + targets
        self.swipes = np.concatenate([self.swipes, new[np.lexsort([pairs, days])]])

    def take(self, step: Step) -> Array:
        """Learn from the swipes held. Returns the rows that changed."""
        first, last = np.searchsorted(self.swipes["day"], [step.first_day, step.day + 1])
        swipes = self.swipes[first:last]
        if step.refits:
            learners = swipes[step.refits.person]
            swipes = swipes[np.bincount(learners)[learners] >= FEWEST_TO_REFIT]
        if not len(swipes):
            return np.empty(0, int)
        rows, (swipers, targets) = _renumbered(np.stack([swipes["swiper"], swipes["target"]]))
        before, liked = self.states[rows], swipes["liked"].astype(np.float32)
        for side in [step.refits] if step.refits else [VIEWER, CANDIDATE]:
            own, other = (swipers, targets) if side == VIEWER else (targets, swipers)
            people, own = _renumbered(own)
            states, others = self.states[rows[people]], Belief.of(before, side.other)
            if step.refits:
                _refit(states, self.ids[rows[people]], side, others, (own, other, liked))
            else:
                _count(states, side, step.day, np.bincount(own), np.bincount(own, liked))
                _update(states, side, others, (own, other, liked))
            self.states[rows[people]] = states
        return rows[people] if step.refits else rows


def _count(states: Array, side: Side, day: int, swipes: Array, likes: Array) -> None:
    if side == VIEWER:
        states["swipes_given"] += swipes
        states["likes_given"] += likes
        states["last_swipe_day"] = day
    else:
        states["swipes_received"] += swipes
        states["likes_received"] += likes
        states["shown_lately"] = shown_lately(states, day) + swipes
        states["last_shown_day"] = day


def _update(states: Array, side: Side, others: Belief, meetings: taste.Meetings) -> None:
    """Add one day's swipes to what was believed that morning."""
    own, other, liked = meetings
    morning = Belief.of(states, side)
    prior = Belief(morning.mean, 1 / (1 / morning.precision + np.float32(DRIFT)))
    taste.solve(prior, prior.mean, others, meetings, DAY_STEPS).store_vector(states, side)

    mine, theirs = prior.mean.take(own, axis=0), others.mean.take(other, axis=0)
    log_odds = mine[:, 0] + theirs[:, 0] + np.einsum("ik,ik->i", mine[:, 1:], theirs[:, 1:])
    sure = prior.precision[:, 0]
    change, information = ratings.step(sure, own, liked, log_odds, others.precision[other, 0])
    prior.mean[:, 0] += change
    prior.precision[:, 0] += information
    prior.store_rating(states, side)


def _refit(states: Array, ids: Array, side: Side, others: Belief, meetings: taste.Meetings) -> None:
    """Fit the vectors anew, and young ratings. An old one stays: it follows how people change."""
    prior = Belief.of(np.zeros_like(states), side)
    if side == CANDIDATE:  # or a direction that the swipes do not show yet could never return
        prior.mean[:, 1:] = _first_styles(ids)
    start = Belief.of(states, side).mean
    found = taste.solve(prior, start, others, meetings, REFIT_STEPS)
    found.store_vector(states, side)
    is_young = found.precision[:, 0] < DRIFT**-0.5  # its doubt is still more than its drift
    states[side.rating][is_young] = found.mean[is_young, 0]


def _renumbered(rows: Array) -> tuple[Array, Array]:
    """The distinct rows, and each one's place among them. It is `np.unique` with no sort."""
    is_present = np.bincount(rows.ravel()) > 0
    return np.flatnonzero(is_present), (np.cumsum(is_present, dtype=np.int32) - 1)[rows]


def _first_styles(ids: Array) -> Array:
    draws = uniform(mix(ids)[:, None] + np.arange(RANK, dtype=np.uint64))
    return (draws - 0.5) * 12**0.5 * FIRST_STYLE

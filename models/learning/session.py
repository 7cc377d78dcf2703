"""Learning from one viewer's latest swipes, without waiting for the next `features` job."""

import numpy as np

from features import behaviour
from features.people import People
from features.ragged import Array
from features.vocabulary import DAY
from models.learning import taste
from models.learning.taste import CANDIDATE, VIEWER, Belief

LATEST = 200  # the most swipes to pass to `refreshed`
LESSONS = (10, 20, 40, 80, 160)  # a newcomer's deck is worth ranking again after so many swipes
STEPS = 3  # of the solver

_AS_VIEWER = (
    *("swipes_given", "likes_given", "last_swipe_day"),
    *("eagerness", "eagerness_evidence", "taste", "taste_evidence"),
)


def is_due(swipes_before: int, swipes_now: int) -> bool:
    """Whether a deck that was ranked after `swipes_before` has been overtaken."""
    return any(swipes_before < lesson <= swipes_now for lesson in LESSONS)


def has_news(record: Array, swiped_at: Array) -> bool:
    """Whether `refreshed` would change this record, given the times of the latest swipes."""
    return _is_whole_history(record, swiped_at) or bool(_is_later(record, swiped_at).any())


def refreshed(viewer: People, swiped: People, liked: Array, swiped_at: Array) -> bytes:
    """The viewer's `behaviour`, given whom they swiped lately. `swiped_at` is in Unix seconds."""
    record = behaviour.state(viewer).copy()
    if _is_whole_history(record, swiped_at):  # start over: the record may hold a part of today
        for name in _AS_VIEWER:
            record[name] = 0
    if len(new := np.flatnonzero(_is_later(record, swiped_at))):
        likes = np.asarray(liked, np.float32)[new]
        belief = prior = Belief.of(record, VIEWER)
        others = Belief.of(behaviour.state(swiped), CANDIDATE)
        for _ in range(2):  # the second pass weighs each swipe by what the first has learned
            belief = taste.solve(prior, belief.mean, others, (new * 0, new, likes), STEPS)
        belief.store_rating(record, VIEWER)
        belief.store_vector(record, VIEWER)
        record["swipes_given"] += len(new)
        record["likes_given"] += likes.sum()
        record["last_swipe_day"] = swiped_at.max() // DAY
    return behaviour.encode(record).values.tobytes()


def _is_whole_history(record: Array, swiped_at: Array) -> bool:
    return record["swipes_given"].item() < len(swiped_at) < LATEST


def _is_later(record: Array, swiped_at: Array) -> Array:
    return swiped_at // DAY > record["last_swipe_day"].item()

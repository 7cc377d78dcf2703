"""The steps by which behaviour moves forward: one for each day, and now and then a refit.

Refits come as the swipes multiply, so together they cost a fixed multiple of the last one.
"""

from dataclasses import dataclass
from math import ceil, floor, log

from models.learning.taste import CANDIDATE, VIEWER, Side

GROWTH = 1.12  # a sweep is due whenever the swipes have grown by this factor
FEWEST_SWIPES = 1000
MOST_SWEEPS = 12  # on one day
EVERY_DAYS = 28  # and at least this often
WINDOW_DAYS = 365  # of swipes, for a refit


@dataclass(frozen=True)
class Step:
    day: int  # since 1970
    refits: Side | None = None  # without one, it learns from the day's own swipes

    @property
    def first_day(self) -> int:
        """Of the swipes that it reads."""
        return self.day - WINDOW_DAYS + 1 if self.refits else self.day


def steps_of(day: int, swipes_before: int, swipes: int) -> list[Step]:
    """For a day with this many swipes. A sweep refits the viewers, and then the candidates."""
    total = swipes_before + swipes
    sweeps = min(max(_level(total) - _level(swipes_before), _is_routine(day, total)), MOST_SWEEPS)
    return [Step(day), *[Step(day, VIEWER), Step(day, CANDIDATE)] * sweeps]


def is_milestone(day: int, swipes_before: int, swipes: int) -> bool:
    """The day of a routine refit, or of one by which the swipes have doubled."""
    doublings = [ceil(_level(n) / log(2, GROWTH)) for n in (swipes_before, swipes_before + swipes)]
    return doublings[1] > doublings[0] or _is_routine(day, swipes_before + swipes)


def _is_routine(day: int, swipes: int) -> bool:
    return day % EVERY_DAYS == 0 and swipes > FEWEST_SWIPES


def _level(swipes: int) -> int:
    return floor(log(max(swipes / FEWEST_SWIPES, 1), GROWTH))

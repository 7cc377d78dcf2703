"""The codes and constants that Postgres, the lake and the arrays share."""

from collections.abc import Iterable
from enum import IntEnum, IntFlag


class Gender(IntFlag):
    """One bit each, so that `interested_in` is a mask and the filter is an AND."""

    woman = 1
    man = 2
    nonbinary = 4

    @classmethod
    def mask(cls, names: Iterable[str]) -> "Gender":
        return cls(sum({cls[name] for name in names}))


class Decision(IntEnum):
    """Ordered, so that "is a like" is `>= LIKE`."""

    UNDONE = 0
    PASS = 1
    LIKE = 2
    SUPER = 3


class Source(IntEnum):
    """Why a card is in a deck."""

    BATCH = 1
    LIVE = 2
    LIKER = 3
    NEWCOMER = 4
    RESERVED = 5
    BOOSTED = 6
    RANDOM = 7  # so that models can be judged on cards that none of them chose


SIMPLE_ORDER = 0  # the version number of having no model

DAY = 86400  # seconds
MIN_AGE = 18
MAX_AGE = 120
MIN_DISTANCE_KM = 2
MAX_DISTANCE_KM = 161  # 100 miles

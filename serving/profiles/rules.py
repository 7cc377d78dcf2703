"""What a profile may hold, whether it comes through the API or from a file.

Lengths count Unicode code points. The ranges of ages and distances are in `features.vocabulary`.
"""

from collections.abc import Iterable
from datetime import UTC, date, datetime
from functools import lru_cache

from features.age import age_on
from features.vocabulary import MAX_AGE, MIN_AGE
from infra.text import label, one_line

MAX_NAME = 60
MAX_BIO = 1000
MAX_INTEREST = 50
MAX_INTERESTS = 30
MAX_REQUIRED_INTERESTS = 5


def clean_name(name: str) -> str:
    if cleaned := one_line(name):
        return cleaned
    raise ValueError("must have something to see")


def normalise_interests(names: Iterable[str]) -> list[str]:
    """Each in its one spelling, in the order given, without blanks or repeats."""
    interests = list(dict.fromkeys(filter(None, map(label, names))))
    if any(len(name) > MAX_INTEREST for name in interests):
        raise ValueError(f"an interest has at most {MAX_INTEREST} characters")
    return interests


_age_on = lru_cache(maxsize=2**16)(age_on)  # an import asks about each day many times


def check_birth_date(birth_date: date) -> date:
    if not MIN_AGE <= _age_on(datetime.now(UTC).date(), birth_date) <= MAX_AGE:
        raise ValueError(f"a person must be {MIN_AGE} to {MAX_AGE} years old")
    return birth_date

"""The ranker's features for an app's own attributes. A feature's name says all that it means.

| name | is |
|---|---|
| `viewer.height`, `candidate.height` | that person's number |
| `gap.height` | the candidate's less the viewer's |
| `viewer.goal=serious`, `candidate.goal=serious` | 1 if they chose that option, and 0 if others |
| `same.goal` | 1 if both chose the same, and 0 if not |
| `shared.languages` | about how many options both chose |

A blank makes each NaN, but for the last. A stored model so needs no app file, and outlives any
edit of it.
"""

import re
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Literal
from urllib.parse import quote, unquote

import numpy as np

from features import traits
from features.people import People, mutual
from features.ragged import Array

_NAME = re.compile(r"(viewer|candidate|gap|same|shared)\.(\w+)(?:=(.+))?")
MOST_OPTIONS = 16  # the first so many of an attribute get features of their own


def names(attribute: str, kind: str, options: Sequence[str] = ()) -> list[str]:
    """The features of an attribute of this type."""
    chosen = ["true"] if kind == "flag" else options[:MOST_OPTIONS]
    parts = [f"{attribute}={_escaped(option)}" for option in chosen] or [attribute]
    pair = {"number": "gap", "choices": "shared"}.get(kind, "same")
    own = [f"{side}.{part}" for part in parts for side in ("viewer", "candidate")]
    return [*own, f"{pair}.{attribute}"]


def _escaped(option: str) -> str:
    """LightGBM refuses or alters these characters in a name."""
    return re.sub(r'[\s",:\[\]{}%]', lambda odd: quote(odd[0]), option)


@cache
def named(name: str) -> tuple[Literal["viewer", "candidate", "pair"], Callable[..., Array]] | None:
    """The kind of feature and its function, or None if this is no attribute's."""
    if not (parts := _NAME.fullmatch(name)):
        return None
    form, attribute, option = parts.groups()
    if form == "gap":
        return "pair", partial(_gap, _column(_number, attribute))
    if form == "same":
        return "pair", mutual(partial(_same, _column(_option_number, attribute)))
    if form == "shared":
        return "pair", mutual(partial(_shared, _column(_option_bits, attribute)))
    own = _column(_chose, attribute, unquote(option)) if option else _column(_number, attribute)
    return "viewer" if form == "viewer" else "candidate", own


@cache
def _column(compute: Callable[..., Array], *names: str) -> Callable[[People], Array]:
    """One function for both sides of a pair, so that it runs once for a pool."""
    of_everyone = partial(compute, *names)
    return lambda people: people.derived(of_everyone)


def _gap(number: Callable[[People], Array], viewers: People, candidates: People) -> Array:
    return number(candidates) - number(viewers)


def _same(option: Callable[[People], Array], viewers: People, candidates: People) -> Array:
    return 1 - np.sign(np.abs(_gap(option, viewers, candidates)))


def _shared(bits: Callable[[People], Array], viewers: People, candidates: People) -> Array:
    return np.bitwise_count(bits(viewers) & bits(candidates)) / np.float32(2)


def _number(attribute: str, everyone: People) -> Array:
    held, rows = traits.held(everyone, traits.code(attribute))
    numbers = np.full(len(everyone), np.nan, np.float32)
    numbers[rows] = (held % (1 << traits.VALUE_BITS) - traits.ZERO) / 10**traits.DECIMALS
    return numbers


def _chose(attribute: str, option: str, everyone: People) -> Array:
    held, rows = traits.held(everyone, traits.code(attribute))
    chose = np.full(len(everyone), np.nan, np.float32)
    chose[rows] = 0
    chose[rows[held == traits.option(attribute, option)]] = 1
    return chose


def _option_number(attribute: str, everyone: People) -> Array:
    held, rows = traits.held(everyone, traits.code(attribute))
    numbers = np.full(len(everyone), np.nan, np.float32)
    numbers[rows] = held % 2**24  # as much of its hash as a float32 holds
    return numbers


def _option_bits(attribute: str, everyone: People) -> Array:
    """Two hashed bits for each option, so that two options seldom pass for one."""
    held, rows = traits.held(everyone, traits.code(attribute))
    bits = np.zeros(len(everyone), np.int64)
    np.bitwise_or.at(bits, rows, 1 << held % 32 | 1 << 32 + held // 32 % 32)
    return bits.view(np.uint64)

"""Where a served card came from, kept until its swipe arrives.

The deck read writes one field per card into the hash `keys.served(viewer)`, named by the
candidate's id. The swipe copies it to its row, which is what experiments are judged on.
"""

import struct
from collections.abc import Iterable
from math import isnan, nan
from typing import NamedTuple

# serving/decks/remember_served.lua fills in the position, and adds the session's start at the end.
_LAYOUT = struct.Struct("<IBHBee")
_FIRST_LAYOUT = struct.Struct("<IBHB")  # of the first release


class Served(NamedTuple):
    model_version: int
    arm: int
    position: int  # how many other cards the session had been served before it
    source: int  # features.vocabulary.Source
    like_chance: float | None = None  # as the deck was ranked; None for a card that was not scored
    like_back_chance: float | None = None

    def encode(self) -> bytes:
        return _LAYOUT.pack(*(nan if each is None else each for each in self))

    @classmethod
    def decode(cls, value: bytes) -> "Served":
        if len(value) == _FIRST_LAYOUT.size:
            return cls(*_FIRST_LAYOUT.unpack(value))
        *card, like, back = _LAYOUT.unpack_from(value)
        return cls._make([*card, None if isnan(like) else like, None if isnan(back) else back])


def encode_many(
    model_version: int, arm: int, sources: Iterable[int], chances: Iterable[tuple[float, float]]
) -> bytes:
    """Several cards of one deck, end to end, with their positions left at 0."""
    cards = zip(sources, chances, strict=True)
    return b"".join(_LAYOUT.pack(model_version, arm, 0, source, *both) for source, both in cards)

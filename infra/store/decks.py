"""A deck as one Redis value, and the write that never replaces it with a staler one."""

import random
import struct
from dataclasses import dataclass
from datetime import timedelta

import numpy as np
import numpy.typing as npt

from infra.store import keys
from infra.store.redis import load_script

PUT_DECK = load_script(__file__, "put_deck.lua")

# Profile version, as_of, model version, arm. The script reads the first two.
_HEADER = struct.Struct("<IdIB")


@dataclass(frozen=True)
class Deck:
    profile_version: int  # the viewer's `profiles.version` that it was built for
    as_of: float  # Unix seconds: the age of the data that it was built from
    model_version: int  # 0 for the simple order
    arm: int  # 0 outside an experiment
    cards: npt.NDArray[np.int64]  # candidates, best first
    sources: npt.NDArray[np.uint8]  # each card's features.vocabulary.Source

    def encode(self) -> bytes:
        header = _HEADER.pack(self.profile_version, self.as_of, self.model_version, self.arm)
        return header + self.cards.astype("<i8").tobytes() + self.sources.astype("u1").tobytes()

    @classmethod
    def decode(cls, value: bytes) -> "Deck":
        count = (len(value) - _HEADER.size) // 9
        cards = np.frombuffer(value, "<i8", count, _HEADER.size)
        sources = np.frombuffer(value, "u1", count, _HEADER.size + cards.nbytes)
        profile_version, as_of, model_version, arm = _HEADER.unpack_from(value)
        return cls(profile_version, as_of, model_version, arm, cards, sources)


def put_command(viewer: int, deck: Deck, ttl: timedelta) -> tuple[str | int | bytes, ...]:
    """Arguments for `execute_command`, on any client or pipeline. It replies 1 if it wrote."""
    seconds = ttl.total_seconds() * random.uniform(
        0.9, 1.1
    )  # a run's decks must not expire at once
    return "EVAL", PUT_DECK, 1, keys.deck(viewer), deck.encode(), max(1, int(seconds))

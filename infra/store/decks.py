"""A deck as one Redis value, and the write that never replaces it with a staler one."""

import random
import struct
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import timedelta

import numpy as np
import numpy.typing as npt

from infra.store import keys
from infra.store.redis import load_script

PUT_DECK = load_script(__file__, "put_deck.lua")

# The fields of a Deck in order, but for its two arrays. The script reads the first two.
_HEADER = struct.Struct("<IdIBd?")


@dataclass(frozen=True)
class Deck:
    profile_version: int  # the viewer's `profiles.version` that it was built for
    as_of: float  # Unix seconds: the age of the data that it was built from
    model_version: int  # 0 for the simple order
    arm: int  # 0 outside an experiment
    cards: npt.NDArray[np.int64]  # candidates, best first
    sources: npt.NDArray[np.uint8]  # each card's features.vocabulary.Source
    mixed_at: float = 0.0  # Unix seconds: when the API last mixed in likers and newcomers
    complete: bool = False  # whether it holds everyone whom the viewer may see

    def by_card(self) -> dict[int, int]:
        """Each card's source, in the deck's order."""
        return dict(zip(self.cards.tolist(), self.sources.tolist(), strict=True))

    def with_cards(self, by_card: Mapping[int, int]) -> "Deck":
        """The same deck with other cards."""
        cards, sources = np.fromiter(by_card, np.int64), np.fromiter(by_card.values(), np.uint8)
        return replace(self, cards=cards, sources=sources)

    def behind(self, kept: "Deck") -> "Deck":
        """The same deck, with the cards of `kept` on top in their own order."""
        top = kept.by_card()
        return self.with_cards(top | {c: why for c, why in self.by_card().items() if c not in top})

    def encode(self) -> bytes:
        origin = self.profile_version, self.as_of, self.model_version, self.arm
        header = _HEADER.pack(*origin, self.mixed_at, self.complete)
        return header + self.cards.astype("<i8").tobytes() + self.sources.astype("u1").tobytes()

    @classmethod
    def decode(cls, value: bytes) -> "Deck":
        count = (len(value) - _HEADER.size) // 9
        cards = np.frombuffer(value, "<i8", count, _HEADER.size)
        sources = np.frombuffer(value, "u1", count, _HEADER.size + cards.nbytes)
        version, as_of, model_version, arm, mixed_at, complete = _HEADER.unpack_from(value)
        return cls(version, as_of, model_version, arm, cards, sources, mixed_at, complete)


def put_command(viewer: int, deck: Deck, ttl: timedelta) -> tuple[str | int | bytes, ...]:
    """Arguments for `execute_command`, on any client or pipeline. It replies 1 if it wrote."""
    seconds = ttl.total_seconds() * random.uniform(0.9, 1.1)  # so that a run's decks expire apart
    return "EVAL", PUT_DECK, 1, keys.deck(viewer), deck.encode(), max(1, int(seconds))

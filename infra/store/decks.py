"""A deck as one Redis value, and the write that never replaces it with a staler one."""

import random
import struct
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import timedelta

import numpy as np
import numpy.typing as npt

from infra.store import keys
from infra.store.redis import load_script

PUT_DECK = load_script(__file__, "put_deck.lua")

# A value is the header, the details, and then a column at a time: ids, sources and chances.
# The script reads the first two fields. The first release wrote no details and no chances.
_HEADER = struct.Struct("<IdIBdB")
_DETAILS = struct.Struct("<qII")
_COMPLETE, _HAS_DETAILS = 1, 2  # flags, in the header's last byte

MANY_SWIPES = 2**30


@dataclass(frozen=True)
class Deck:
    profile_version: int  # the viewer's `profiles.version` that it was built for
    as_of: float  # Unix seconds: the age of the data that it was built from
    model_version: int  # 0 for the simple order
    arm: int  # 0 outside an experiment
    cards: npt.NDArray[np.int64]  # candidates, best first
    sources: npt.NDArray[np.uint8]  # each card's features.vocabulary.Source
    mixed_at: float = 0.0  # Unix seconds: when the API last mixed in likers and newcomers
    complete: bool = False  # whether it holds everyone whom the viewer may see from `cell`
    cell: int = 0  # where the viewer was; 0 if that is not known
    swipes_then: int = MANY_SWIPES  # how many of the viewer's swipes its order allows for
    swipes_since: int = 0  # those on cards that have since been taken out of it
    # Card x 2: the chance of a like, and of being liked back. NaN for a card that was not scored.
    chances: npt.NDArray[np.floating] = field(default_factory=lambda: np.empty((0, 2)))

    def __post_init__(self) -> None:
        if not len(self.chances):
            object.__setattr__(self, "chances", np.full((len(self.cards), 2), np.nan))

    def by_card(self) -> dict[int, int]:
        """Each card's source, in the deck's order."""
        return dict(zip(self.cards.tolist(), self.sources.tolist(), strict=True))

    def with_cards(self, by_card: Mapping[int, int]) -> "Deck":
        """The same deck with other cards. Those that it had keep their chances."""
        cards, sources = np.fromiter(by_card, np.int64), np.fromiter(by_card.values(), np.uint8)
        places = {card: place for place, card in enumerate(self.cards.tolist())}
        chances = np.append(self.chances, [[np.nan, np.nan]], axis=0)
        chances = chances[[places.get(card, -1) for card in by_card]]
        return replace(self, cards=cards, sources=sources, chances=chances)

    def behind(self, kept: "Deck") -> "Deck":
        """The same deck, with the cards of `kept` on top in their own order."""
        rest = ~np.isin(self.cards, kept.cards)
        return replace(
            self,
            cards=np.concatenate([kept.cards, self.cards[rest]]),
            sources=np.concatenate([kept.sources, self.sources[rest]]),
            chances=np.concatenate([kept.chances, self.chances[rest]]),
        )

    def encode(self) -> bytes:
        origin = self.profile_version, self.as_of, self.model_version, self.arm
        parts = [
            _HEADER.pack(*origin, self.mixed_at, _HAS_DETAILS | _COMPLETE * self.complete),
            _DETAILS.pack(self.cell, self.swipes_then, self.swipes_since),
            self.cards.astype("<i8", copy=False).tobytes(),
            self.sources.astype("u1", copy=False).tobytes(),
            self.chances.astype("<f2", copy=False).tobytes(),
        ]
        return b"".join(parts)

    @classmethod
    def decode(cls, value: bytes) -> "Deck":
        version, as_of, model_version, arm, mixed_at, flags = _HEADER.unpack_from(value)
        has_details = bool(flags & _HAS_DETAILS)
        unknown = 0, MANY_SWIPES, 0
        cell, then, since = _DETAILS.unpack_from(value, _HEADER.size) if has_details else unknown
        start = _HEADER.size + has_details * _DETAILS.size
        count = (len(value) - start) // (13 if has_details else 9)
        cards = np.frombuffer(value, "<i8", count, start)
        sources = np.frombuffer(value, "u1", count, start + 8 * count)
        chances = np.frombuffer(value[start + 9 * count :], "<f2").reshape(-1, 2)
        state = mixed_at, bool(flags & _COMPLETE), cell, then, since
        return cls(version, as_of, model_version, arm, cards, sources, *state, chances)


def put_command(viewer: int, deck: Deck, ttl: timedelta) -> tuple[str | int | bytes, ...]:
    """Arguments for `execute_command`, on any client or pipeline. It replies 1 if it wrote."""
    seconds = ttl.total_seconds() * random.uniform(0.9, 1.1)  # so that a run's decks expire apart
    return "EVAL", PUT_DECK, 1, keys.deck(viewer), deck.encode(), max(1, int(seconds))

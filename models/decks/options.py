"""The options of a deck build, and the day's draws."""

from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist
from typing import Protocol, Self

import numpy as np

from features.hashing import mix
from features.people import People
from features.ragged import Array
from features.vocabulary import DAY

DRAW_BITS = 12
QUANTILES = (np.arange(2**DRAW_BITS) + 0.5) / 2**DRAW_BITS
_NORMAL = np.array([NormalDist().inv_cdf(quantile) for quantile in QUANTILES], np.float32)


class DeckSettings(Protocol):
    """The part of the settings that deck building follows."""

    @property
    def deck_size(self) -> int: ...
    @property
    def scoring_budget(self) -> int: ...
    @property
    def congestion(self) -> float: ...
    @property
    def jitter(self) -> float: ...
    @property
    def reserved_every(self) -> int: ...


@dataclass(frozen=True)
class DeckOptions:
    seed: int  # the day's number, so that decks vary by day and a rerun does not
    deck_size: int = 100
    budget: int = 0  # most candidates to score per viewer; 0 scores everyone
    congestion: float = 0.5  # how far demand counts against a candidate; 0 ranks by match chance
    jitter: float = 0.05  # the spread of the noise that keeps decks from all being alike
    reserved_every: int = 10  # one place in this many is for newcomers and the under-shown; 0: none

    @classmethod
    def of(cls, settings: DeckSettings, now: float) -> Self:
        """The options for the UTC day of `now`, in Unix seconds."""
        return cls(
            seed=int(now // DAY),
            deck_size=settings.deck_size,
            budget=settings.scoring_budget,
            congestion=settings.congestion,
            jitter=settings.jitter,
            reserved_every=settings.reserved_every,
        )

    @property
    def shortlist_size(self) -> int:
        """More than a deck, if allocation is to have a choice."""
        return self.deck_size * 3 // 2 if self.congestion else self.deck_size

    @property
    def reserved_places(self) -> Array:
        every = self.reserved_every
        return np.arange(every - 1, self.deck_size, every) if every else np.arange(0)

    def draws(self, viewers: People, candidates: People) -> tuple[Array, Array]:
        """Per pair, two independent indices into QUANTILES, the same all day."""
        bits = viewers.derived(self._viewer_key) * candidates.derived(self._candidate_key)
        bits = (bits >> np.uint64(64 - 2 * DRAW_BITS)).view(np.int64)
        return bits >> DRAW_BITS, bits & (2**DRAW_BITS - 1)

    @cached_property
    def noise(self) -> Array:
        """The log-normal jitter at each of QUANTILES."""
        return np.exp(self.jitter * _NORMAL)

    def _viewer_key(self, people: People) -> Array:
        return mix(people.id, 2 * self.seed) | np.uint64(1)

    def _candidate_key(self, people: People) -> Array:
        return mix(people.id, 2 * self.seed + 1)

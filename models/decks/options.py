"""The options of a deck build, and the day's noise."""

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
_NORMAL = np.array([NormalDist().inv_cdf((n + 0.5) / 2**DRAW_BITS) for n in range(2**DRAW_BITS)])
RANDOM_EVERY = 5  # reserved places, for each card that is drawn at random from everyone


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
    congestion: float = 1.0  # how far demand counts against a candidate; 0 ranks by match chance
    jitter: float = 0.03  # the spread of the noise that keeps decks from all being alike
    reserved_every: int = 10  # one place in this many is for newcomers and the under-shown; 0: none

    @classmethod
    def of(cls, settings: DeckSettings, now: float, deck_size: int = 0) -> Self:
        """The options for the UTC day of `now`, in Unix seconds."""
        deck_size = deck_size or settings.deck_size
        return cls(
            seed=int(now // DAY),
            deck_size=deck_size,
            budget=settings.scoring_budget and max(settings.scoring_budget, deck_size * 3 // 2),
            congestion=settings.congestion,
            jitter=settings.jitter,
            reserved_every=settings.reserved_every,
        )

    @property
    def shortlist_size(self) -> int:
        """More than a deck, if allocation is to have a choice."""
        return self.deck_size * 3 // 2 if self.congestion else self.deck_size

    @cached_property
    def reserved_places(self) -> Array:
        every = self.reserved_every
        return np.arange(every - 1, self.deck_size, every) if every else np.arange(0)

    @cached_property
    def random_places(self) -> Array:
        """Midway between two reserved places."""
        half = self.reserved_every // 2
        return self.reserved_places[1::RANDOM_EVERY] - half if half else np.arange(0)

    def draws(self, viewers: People, candidates: People) -> Array:
        """32 random bits per pair, the same all day. The highest are the best mixed."""
        return viewers.derived(self._viewer_key) * candidates.derived(self._candidate_key)

    def noise(self, viewers: People, candidates: People) -> Array:
        """Each pair's log-normal jitter."""
        return self._quantiles.take(self.draws(viewers, candidates) >> 32 - DRAW_BITS)

    def shake(self, values: Array, viewers: People, candidates: People) -> Array:
        """Raise a viewer x candidate matrix of float32s by up to an eighth, which breaks ties."""
        draws = viewers.derived(self._viewer_key)[:, None] * candidates.derived(self._candidate_key)
        draws >>= 12
        bits = values.view(np.uint32)
        bits += draws
        return values

    @cached_property
    def _quantiles(self) -> Array:
        return np.exp(self.jitter * _NORMAL).astype(np.float32)

    def _viewer_key(self, people: People) -> Array:
        return mix(people.id, 2 * self.seed).astype(np.uint32) | 1

    def _candidate_key(self, people: People) -> Array:
        return mix(people.id, 2 * self.seed + 1).astype(np.uint32)

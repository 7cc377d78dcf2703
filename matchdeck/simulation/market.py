"""A closed loop: people log in, answer likes and swipe, and tomorrow's decks learn from it.

Decisions come from hidden tastes. A ranker sees only profiles and past swipes.
"""

from dataclasses import dataclass, field

import numpy as np

from features import behaviour, bloom
from features.people import People
from features.ragged import Array, Ragged
from features.vocabulary import DAY
from infra.settings import Settings
from matchdeck.demo.tastes import Tastes
from matchdeck.simulation.people import profile_columns
from matchdeck.simulation.policies import Policy
from models.decks.options import DeckOptions
from models.learning import examples
from models.learning.ledger import Ledger
from models.scoring.rankers import Ranker

LOGIN_CHANCE = 0.6  # each day
SWIPES_A_VISIT = 67  # the mean of a geometric draw: 2 billion swipes a day by 30 million people
LIKE_LASTS_DAYS = 3  # in the list of likes; after that only a deck can lead to a match

DEFAULTS = Settings.model_construct()  # the shipped ones, whatever the environment says
SWIPE = np.dtype([("swiper", "i8"), ("target", "i8"), ("liked", "?"), ("day", "i8")])


@dataclass
class Market:
    """People are named by their index in the population."""

    tastes: Tastes
    seed: int
    swipes: Array = field(default_factory=lambda: np.empty(0, SWIPE))

    def __post_init__(self) -> None:
        self.columns = profile_columns(self.tastes.people)
        self.count = len(self.tastes.people)
        self.ledger = Ledger(self.columns["id"])
        self.day = int(self.tastes.people.now.astype(int)) // DAY + 1

    def play_day(self, policy: Policy, ranker: Ranker) -> Array:
        """Returns the day's swipes as training examples."""
        # Who comes and how long they stay is the same under every policy.
        random = np.random.default_rng([self.seed, self.day])
        visitors = np.flatnonzero(random.random(self.count) < LOGIN_CHANCE)
        patience = random.geometric(1 / SWIPES_A_VISIT, len(visitors))
        people = self.people()
        decks = policy(people[visitors], people, ranker, DeckOptions.of(DEFAULTS, self.day * DAY))
        read = Ragged(decks.values, decks.starts, np.minimum(decks.ends, decks.starts + patience))
        cards, rows = read.flatten()

        looks = np.concatenate(
            [self._answers(visitors, random), self._key(visitors[rows], cards["id"] - 1)]
        )
        swipers, targets = np.divmod(np.unique(looks), self.count)
        liked = random.random(len(swipers)) < self.tastes.like_probability(swipers, targets)
        today = np.rec.fromarrays([swipers, targets, liked, np.full(len(liked), self.day)], SWIPE)
        self.swipes = np.concatenate([self.swipes, today])
        described = examples.describe(people[swipers], people[targets], liked)
        self.ledger.add(swipers, targets, liked)
        self.ledger.close(self.day)
        self.columns["last_active_at"][visitors] = (self.day + 0.5) * DAY
        self.day += 1
        return described

    def people(self) -> People:
        """Everyone, as the batch would know them this morning."""
        swipers, targets = self.swipes["swiper"], self.swipes["target"]
        seen = bloom.empty(bloom.words_for(np.bincount(swipers, minlength=self.count)))
        bloom.add_pairs(seen, self.columns["id"], swipers, targets)
        states = behaviour.encode(self.ledger.states.copy())
        return People({**self.columns, "behaviour": states, "seen": seen}, self.day * DAY)

    def matches(self) -> Array:
        """Each person's count."""
        likes = self.swipes[self.swipes["liked"]]
        given = self._key(likes["swiper"], likes["target"])
        is_mutual = _is_among(self._key(likes["target"], likes["swiper"]), np.sort(given))
        return np.bincount(likes["swiper"][is_mutual], minlength=self.count)

    def _answers(self, visitors: Array, random: np.random.Generator) -> Array:
        """The waiting likes that visitors look at: their favourite surely, the nth with 1/n."""
        swipes = self.swipes
        lately = swipes[swipes["day"] >= self.day - LIKE_LASTS_DAYS]
        likes = lately[lately["liked"]]
        answered = np.sort(self._key(swipes["swiper"], swipes["target"]))
        waits = ~_is_among(self._key(likes["target"], likes["swiper"]), answered)
        likes = likes[waits & np.isin(likes["target"], visitors)]
        appeal = self.tastes.like_probability(likes["target"], likes["swiper"])
        likes = likes[np.lexsort((-appeal, likes["target"]))]
        likes = likes[random.random(len(likes)) < 1 / places(likes["target"])]
        return self._key(likes["target"], likes["swiper"])

    def _key(self, swipers: Array, targets: Array) -> Array:
        return swipers * self.count + targets


def _is_among(keys: Array, in_order: Array) -> Array:
    return np.searchsorted(in_order, keys) < np.searchsorted(in_order, keys, "right")


def places(owners: Array) -> Array:
    """Each entry's place from 1 in its owner's list. `owners` is sorted."""
    return 1 + np.arange(len(owners)) - np.searchsorted(owners, owners)

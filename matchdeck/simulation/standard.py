"""The market on which the literature compares rankings for matches.

From Su, Bayoumi and Joachims, "Optimizing Rankings for Recommendation in Matching Markets"
(2022). A sender looks at rank k with chance 1/k. A receiver sees those who liked them, the most
appealing first, and looks at place l with chance 1/l.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from features import behaviour
from features.people import LISTS, PROFILE_COLUMNS, People
from features.ragged import Array
from features.vocabulary import DAY, Gender
from matchdeck.simulation.policies import Policy
from models.decks.options import DeckOptions


@dataclass(frozen=True)
class StandardMarket:
    like: Array  # sender x receiver
    liked_back: Array  # receiver x sender

    @classmethod
    def draw(cls, receivers: int, crowding: float, seed: int) -> Self:
        """`crowding` is how far everyone agrees on who is best, from 0 to 1."""
        random, senders = np.random.RandomState(seed), receivers * 3 // 2

        def tastes(judges: int, judged: int) -> Array:
            own = random.uniform(size=(judges, judged))
            return (1 - crowding) * own + crowding * np.linspace(1, 0, judged)

        return cls(tastes(senders, receivers), tastes(receivers, senders))

    def expected_matches(self, rankings: Array) -> float:
        """Exactly, for each sender's receivers in the order shown."""
        applies = np.zeros_like(self.like)
        looks = 1 / np.arange(1, rankings.shape[1] + 1)
        np.put_along_axis(applies, rankings, looks, axis=1)
        return expected_answers((applies * self.like).T, self.liked_back)

    def rankings(self, policy: Policy, options: DeckOptions) -> Array:
        """What a policy shows each sender, given the true chances in place of a model."""
        senders, receivers = self.like.shape
        chances = np.zeros((senders + receivers,) * 2, np.float32)
        chances[:senders, senders:], chances[senders:, :senders] = self.like, self.liked_back
        people = _sides(senders, receivers)
        decks = policy(
            people[:senders],
            people[senders:],
            lambda a, b: chances[a.rows, b.rows],
            replace(options, deck_size=receivers),
        )
        return decks.flatten()[0]["id"].reshape(senders, receivers) - senders - 1


def expected_answers(liked: Array, liked_back: Array) -> float:
    """Both are receiver x sender: the chance of getting that like, and of returning it."""
    by_appeal = np.argsort(-liked_back, axis=1, kind="stable")
    liked, liked_back = (np.take_along_axis(each, by_appeal, 1).T for each in (liked, liked_back))
    ahead = np.zeros((len(liked) + 1, liked.shape[1]))  # the chance of m likes ahead, by receiver
    ahead[0], total = 1, 0.0
    looks = 1 / np.arange(1, len(ahead) + 1)
    for arrives, returns in zip(liked, liked_back, strict=True):
        total += (arrives * returns) @ (looks @ ahead)
        ahead[1:] += arrives * (ahead[:-1] - ahead[1:])
        ahead[0] *= 1 - arrives
    return float(total)


def _sides(senders: int, receivers: int) -> People:
    """Long-standing, often shown members in one place, all eligible for the other side."""
    count = senders + receivers
    gender = np.repeat([int(Gender.man), int(Gender.woman)], [senders, receivers])
    states = np.zeros(count, behaviour.STATE)
    states["shown_lately"], states["last_shown_day"] = 1000, 365
    blank = {name: np.zeros(count, int) for name in PROFILE_COLUMNS if name not in LISTS}
    return People(
        {
            **blank,
            "id": np.arange(1, count + 1),
            "x": np.ones(count),
            "gender": gender,
            "interested_in": gender ^ int(Gender.man | Gender.woman),
            "age_max": np.full(count, 99),
            "max_distance_km": np.full(count, 2),
            "behaviour": behaviour.encode(states),
        },
        now=365 * DAY,
    )

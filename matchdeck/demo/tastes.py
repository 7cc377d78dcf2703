"""Who would really like whom: the truth that a ranker can only estimate.

The constants are fitted to figures from public Tinder exports and from Hinge. Between men and
women, men like about 37% of cards and women 5%, and the Gini coefficient of likes received is
0.54 for men and 0.38 for women.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from features.vocabulary import Gender
from matchdeck.demo.population import Indexes, Population

# In log-odds. How readily each gender likes, and how much each is judged on attractiveness.
EAGERNESS = {Gender.woman: -4.35, Gender.man: -1.07, Gender.nonbinary: -2.5}
LOOKS = {Gender.woman: 1.72, Gender.man: 1.24, Gender.nonbinary: 1.5}
TASTE_RANK = 4


class Tastes:
    """Traits that no profile shows, drawn for each person of a population."""

    def __init__(self, people: Population, seed: int = 0) -> None:
        random = np.random.default_rng([seed, 1])  # a stream apart from the population's
        self.people = people
        self.attractiveness = random.standard_normal(len(people))
        # Those who are much liked can afford to be choosy.
        self.pickiness = 0.3 * self.attractiveness + random.normal(0, 0.85, len(people))
        self.style, self.taste = random.normal(0, 0.6, (2, len(people), TASTE_RANK))
        completeness = 0.35 * (people.bio > 0) + 0.25 * (people.interests > 0)
        self._as_viewer = _by_gender(EAGERNESS, people) - self.pickiness
        self._as_candidate = _by_gender(LOOKS, people) * self.attractiveness + completeness

    def like_probability(self, viewers: Indexes, candidates: Indexes) -> NDArray[np.float64]:
        """The chance that each viewer likes each candidate. The two arrays broadcast."""
        people = self.people
        log_odds = (
            self._as_viewer[viewers]
            + self._as_candidate[candidates]
            + np.einsum("...k,...k->...", self.taste[viewers], self.style[candidates])
            + 0.3 * np.bitwise_count(people.interests[viewers] & people.interests[candidates])
            - 0.09 * np.abs(people.age[viewers] - people.age[candidates])
            - 0.3 * np.log1p(people.distance_km(viewers, candidates) / 5)
        )
        return expit(log_odds)


def _by_gender(values: dict[Gender, float], people: Population) -> NDArray[np.float64]:
    return np.select([people.gender == gender for gender in values], list(values.values()))

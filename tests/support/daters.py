"""Swipes by people with hidden pickiness and looks, turned into examples with no store."""

import numpy as np

from features import behaviour
from features.people import PROFILE_COLUMNS, People
from features.vocabulary import DAY
from models.learning import examples
from models.learning.ledger import Ledger
from tests.support.crowd import NOW, crowd

FIRST_DAY = int(NOW // DAY) + 1


def at(people, ledger, day):
    columns = {name: getattr(people, name) for name in PROFILE_COLUMNS}
    return People({**columns, "behaviour": behaviour.encode(ledger.states.copy())}, day * DAY)


def history(count=300, days=12, per_day=1, seed=0):
    """Examples, oldest first. Everyone swipes about `per_day` strangers a day."""
    random, people = np.random.default_rng(seed), crowd(count, seed)
    eagerness, looks = random.normal([[-0.5], [0]], 1.3, (2, count))
    ledger, parts = Ledger(people.id), []
    for day in range(FIRST_DAY, FIRST_DAY + days):
        swipers, targets = random.integers(count, size=(2, count * per_day))
        years_apart = np.abs(people.age[swipers].astype(int) - people.age[targets])
        log_odds = eagerness[swipers] + looks[targets] - 0.04 * years_apart
        liked = log_odds > random.logistic(size=len(swipers))
        today = at(people, ledger, day)
        parts.append(examples.describe(today[swipers], today[targets], liked))
        ledger.add(swipers, targets, liked)
        ledger.close(day)
    return np.concatenate(parts)

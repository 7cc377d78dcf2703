"""A newcomer's first swipes change their deck, with no batch in between."""

import lightgbm
import numpy as np

from features import behaviour
from features.vocabulary import Decision
from models import registry
from models.scoring.model import Model
from tests.support.api import serve
from tests.support.decks import crowd, shown, stored


def follows_taste():
    rng = np.random.default_rng(0)
    match = rng.normal(size=(5000, 1))
    data = lightgbm.Dataset(match, match[:, 0] + rng.logistic(size=5000) > 0)
    booster = lightgbm.train({"objective": "binary", "num_leaves": 8, "verbose": -1}, data, 30)
    return Model(booster.model_to_string(), ("taste_match",))


def test_what_was_served_stays_and_the_rest_follows_the_new_taste(world, db, redis, settings):
    viewer, others = world.person(), {person.id: person for person in crowd(world, 200)}
    styles = dict(zip(others, [1, -1] * 100, strict=True))
    states = np.zeros(len(others), behaviour.STATE)
    states["style"][:, 0], states["style_evidence"] = list(styles.values()), 100
    states["swipes_received"] = 100
    for row, person in enumerate(others):
        record = behaviour.encode(states[[row]]).values.tobytes()
        world.insert("person_features", {"id": person, "behaviour": record}, "id")
    registry.promote(db, registry.add(db, follows_taste().encode(), {}))

    with serve(settings) as api:
        page = shown(api, viewer, limit=25)
        for card in page[:21]:
            world.swipe(viewer, others[card], Decision.LIKE if styles[card] > 0 else Decision.PASS)
        following = shown(api, viewer, limit=25)
        assert following[:4] == page[21:]
        assert sum(styles[card] > 0 for card in following[4:]) >= 18  # but for the random places
        assert stored(redis, viewer).swipes_then == 21
        assert shown(api, viewer, limit=25) == following

"""Decks follow the registry, and the simple order stands in when a model cannot."""

from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest

from models import registry
from models.scoring.model import Model
from serving.decks import rankers
from tests.support.api import serve
from tests.support.crowd import random_model
from tests.support.decks import Counted, crowd, load, shown, stored
from tests.support.waiting import eventually


@pytest.fixture(scope="module")
def model():
    return random_model()


def origin_after_a_read(api, redis, viewer):
    assert len(shown(api, viewer, limit=5)) == 5
    deck = stored(redis, viewer)
    return deck.model_version, deck.arm


def test_decks_follow_a_promotion_an_experiment_and_a_rollback(api, world, db, redis, model):
    viewers = crowd(world, 8)
    first, second = (registry.add(db, model.encode(), {}) for _ in range(2))

    def all_settle_on(origins):
        eventually(lambda: [origin_after_a_read(api, redis, v) for v in viewers] == origins, 30)

    all_settle_on([(0, 0)] * 8)
    registry.promote(db, first)
    all_settle_on([(first, 0)] * 8)
    registry.start_experiment(db, second, 0.5)
    arms = registry.in_service(db).arm_of(np.array([viewer.id for viewer in viewers])).tolist()
    all_settle_on([((first, second)[arm], arm) for arm in arms])
    registry.roll_back(db)
    all_settle_on([(0, 0)] * 8)


def test_a_deck_of_another_model_is_served_while_its_successor_is_built(
    api, world, redis, settings
):
    viewer, others = world.person(), crowd(world, 60)
    load(redis, settings, viewer, others, model_version=7)
    hits = Counted("matchdeck_deck_reads_total", outcome="hit")
    assert shown(api, viewer, limit=5) == [person.id for person in others[:5]]
    assert hits.rise == 1
    eventually(lambda: origin_after_a_read(api, redis, viewer) == (0, 0))


@pytest.mark.parametrize("fault", [{"trees": "junk"}, {"features": ("distance_km",)}])
def test_a_broken_model_costs_no_deck_and_no_endless_rebuilding(
    world, db, redis, settings, model, fault
):
    viewer, _ = world.person(), crowd(world, 6)
    registry.promote(db, registry.add(db, replace(model, **fault).encode(), {}))
    builds = Counted("matchdeck_deck_build_seconds_count", order="simple")
    with serve(settings) as api:
        assert [origin_after_a_read(api, redis, viewer) for _ in range(5)] == [(0, 0)] * 5
    assert builds.rise == 1


@pytest.mark.settings(build_deadline=timedelta(0))
def test_a_late_build_takes_the_simple_order(world, db, redis, settings, model):
    viewer, _ = world.person(), crowd(world, 30)
    registry.promote(db, registry.add(db, model.encode(), {}))
    late = Counted("matchdeck_deck_build_seconds_count", order="fallback")
    with serve(settings) as api:
        assert len(shown(api, viewer)) == 25
        assert late.rise == 1
        eventually(lambda: origin_after_a_read(api, redis, viewer) == (1, 0))


def test_a_model_that_fails_once_is_tried_again(world, db, redis, settings, model, monkeypatch):
    viewer, _ = world.person(), crowd(world, 6)
    registry.promote(db, registry.add(db, model.encode(), {}))
    faults, probability = [MemoryError()], Model.probability

    def failing_once(self, raw):
        if faults:
            raise faults.pop()
        return probability(self, raw)

    monkeypatch.setattr(Model, "probability", failing_once)
    monkeypatch.setattr(rankers, "REST_SECONDS", 0)
    with serve(settings) as api:
        eventually(lambda: origin_after_a_read(api, redis, viewer) == (1, 0))
    assert not faults

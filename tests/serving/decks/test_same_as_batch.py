"""The Spark jobs and a live build give a pair the same score."""

import asyncio
import random
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from features.vocabulary import Decision
from models import registry
from models.decks.allocation import CARD
from models.decks.builder import build_deck
from serving.core.services import open_services
from serving.decks import compose
from serving.decks.gate import ViewerState
from serving.decks.rankers import Rankers
from spark_jobs.core.runner import run_jobs
from spark_jobs.tables import SHORTLISTS
from tests.support.crowd import random_model

VIEWERS = "SELECT id, version, visible, cell, max_distance_km FROM profiles"


def town(world):
    """People who differ in all that a model can see, their swipes of earlier days, and a boost."""
    rng, now = random.Random(0), datetime.now(UTC)
    people = [
        world.person(
            rng.choice(["woman", "man"]),
            age=rng.randint(20, 50),
            at=(48.85 + rng.uniform(0, 0.3), 2.35 + rng.uniform(0, 0.3)),
            bio="x" * rng.randint(0, 300),
            interests=rng.sample(["jazz", "chess", "yoga", "go"], rng.randint(0, 3)),
            created_at=now - timedelta(days=rng.uniform(10, 90)),
            last_active_at=now - timedelta(hours=rng.uniform(0, 24)),
        )
        for _ in range(30)
    ]
    for a, b in {tuple(rng.sample(people, 2)) for _ in range(250)}:
        when = now - timedelta(days=rng.uniform(2, 9))
        world.swipe(a, b, rng.choice([Decision.LIKE, Decision.PASS]), swiped_at=when, imported=True)
    boost = {"person": people[0].id, "factor": 3, "expires_at": now + timedelta(days=1)}
    world.insert("boosts", boost, "id")  # long enough for the batch to apply it too


def scores(viewer, cards):
    return {
        (viewer, int(card["id"]), field): float(card[field])
        for card in cards[cards["id"] != 0]
        for field in ("like", "liked_back", "weight")
    }


def test_batch_and_live_give_a_pair_the_same_score(settings, db, world, lake, monkeypatch):
    town(world)
    registry.promote(db, registry.add(db, random_model(trees=60).encode(), {}))
    run_jobs(settings, ["decks"])
    batch, live = {}, {}
    for row in lake.read(SHORTLISTS).collect():
        batch |= scores(row.viewer, np.frombuffer(row.cards, CARD))

    def recording(viewer, *rest):
        deck = build_deck(viewer, *rest)
        live.update(scores(int(viewer.id[0]), deck))
        return deck

    async def build_all(now):
        async with open_services(settings) as services:
            await services.shared(Rankers).load()
            for row in db.execute(VIEWERS).fetchall():
                await compose.compose(
                    services, compose.BuildRequest(ViewerState(*row, now), None, 100, ()), True
                )

    monkeypatch.setattr(compose, "build_deck", recording)
    asyncio.run(
        build_all(world.value("SELECT as_of FROM job_runs WHERE job = 'score'").timestamp())
    )

    assert world.value("SELECT count(behaviour) FROM person_features") == 30
    assert len(set(batch.values())) > 500
    assert {pair: live[pair] for pair in batch} == pytest.approx(batch, abs=1e-5)
    assert len(live) < 1.02 * len(batch)  # the Bloom filter may hide a few from the batch

"""The ranker and the lake follow the app file, with no code for any attribute."""

import json
import random
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from psycopg.types.json import Jsonb

from features.vocabulary import Decision
from models import registry
from models.scoring.model import Model
from spark_jobs.core.runner import run_jobs
from spark_jobs.tables import PROFILES
from tests.support.api import serve
from tests.support.app_files import EXAMPLE, put_in_force
from tests.support.decks import read

GOALS = ["casual", "serious", "unsure"]


def answers(rng, **given):
    drawn = {
        "goal": rng.choice(GOALS),
        "height_cm": rng.randint(150, 200),
        "verified": rng.random() < 0.5,
    }
    return drawn | {"languages": [rng.choice(["en", "fr"])], "perfect_sunday": "A walk"} | given


def swipe_by_goal(world, rng):
    """People like those who want what they want, and mind nothing else."""
    goals = {}
    with world.db.transaction():
        for own in (answers(rng) for _ in range(300)):
            goals[world.person(attributes=Jsonb(own))] = own["goal"]
        for a, b in dict.fromkeys(tuple(rng.sample(list(goals), 2)) for _ in range(2000)):
            liked = rng.random() < (0.7 if goals[a] == goals[b] else 0.15)
            when = datetime.now(UTC) - timedelta(days=rng.uniform(1, 4))
            decision = Decision.LIKE if liked else Decision.PASS
            world.swipe(a, b, decision, swiped_at=when, imported=True)


@pytest.mark.long
def test_the_ranker_learns_an_attribute_and_outlives_edits_of_the_file(settings, db, world, lake):
    rng = random.Random(0)
    put_in_force(settings)
    swipe_by_goal(world, rng)
    counts = run_jobs(settings, ["train"])["train"]
    assert counts["promoted"] and counts["auc"] > 0.7
    model = Model.decode(world.value("SELECT artifact FROM models"))
    assert [name for name in model.features if "." in name] == ["same.goal"]
    in_the_lake = json.loads(lake.read(PROFILES).first().attributes)
    assert in_the_lake.keys() == {"goal", "height_cm", "languages", "verified"}

    put_in_force(settings, EXAMPLE.replace('"casual", "serious"', '"new", "serious", "casual"'))
    newcomer = world.person(attributes=Jsonb(answers(rng, goal="serious")))
    with serve(settings) as api:
        cards = read(api, newcomer)["cards"]
    assert np.mean([card["attributes"]["goal"] == "serious" for card in cards]) > 0.7

    put_in_force(settings, "")
    run_jobs(settings, ["train"])
    assert registry.in_service(db).arms[0].version == counts["version"]

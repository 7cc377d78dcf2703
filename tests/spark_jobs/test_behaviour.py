import numpy as np
import pytest

from features.behaviour import STATE
from spark_jobs import behaviour
from spark_jobs.pipeline import run_jobs
from spark_jobs.tables import BEHAVIOUR


def test_an_undone_like_is_forgotten_even_if_the_run_dies_between_its_commits(
    settings, world, lake, monkeypatch
):
    def likes_received(person):
        stored = world.value("SELECT behaviour FROM person_features WHERE id = %s", person.id)
        assert stored == lake.read(BEHAVIOUR).where(f"id = {person.id}").first().behaviour
        return np.frombuffer(stored, STATE)["likes_received"].item()

    ann, bob, cat = world.person(), world.person(), world.person()
    world.swipe(cat, bob, swiped_at="2026-01-01")
    world.swipe(ann, bob)
    run_jobs(settings, ["ingest", "features"])
    assert likes_received(bob) == 2

    world.value("SELECT undo_swipe(%s, %s, NULL)", ann.id, bob.id)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(behaviour, "publish", lambda *_: 1 / 0)
        run_jobs(settings, ["ingest", "features"])
    run_jobs(settings, ["features"])
    assert likes_received(bob) == 1
    assert run_jobs(settings, ["features"]) == {"features": {}}

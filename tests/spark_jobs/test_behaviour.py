import shutil

import pytest

from features.behaviour import decode
from features.ragged import Ragged
from spark_jobs.core.runner import run_jobs
from spark_jobs.features import behaviour
from spark_jobs.tables import BEHAVIOUR, BEHAVIOUR_DAYS


def test_an_undone_like_stays_forgotten_through_a_crash_and_lost_tables(
    settings, world, lake, monkeypatch
):
    def likes_received(person):
        stored = world.value("SELECT behaviour FROM person_features WHERE id = %s", person.id)
        assert stored == lake.read(BEHAVIOUR).where(f"id = {person.id}").first().behaviour
        return decode(Ragged.from_bytes([stored], "<f4"))["likes_received"].item()

    ann, bob, cat = world.person(), world.person(), world.person()
    world.swipe(cat, bob, swiped_at="2026-01-01")
    world.swipe(ann, bob)
    run_jobs(settings, ["ingest", "features"])
    assert likes_received(bob) == 2

    world.undo(ann, bob)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(behaviour, "publish", lambda *_: 1 / 0)
        run_jobs(settings, ["ingest", "features"])
    run_jobs(settings, ["features"])
    assert likes_received(bob) == 1
    assert world.value("SELECT behaviour FROM person_features WHERE id = %s", ann.id) is None

    for lost, counts in ((BEHAVIOUR, {}), (BEHAVIOUR_DAYS, {"behaviour_from": "the start"})):
        shutil.rmtree(lake.path(lost))
        assert run_jobs(settings, ["features"])["features"] == counts
        assert likes_received(bob) == 1

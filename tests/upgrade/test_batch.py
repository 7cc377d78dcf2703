"""The release's lake, model and decks. The tests carry on from them, in order."""

import pytest

from infra.store.postgres import connect
from infra.store.redis import connect_redis
from matchdeck.maintain import maintain
from models import registry
from spark_jobs.core.lake import Lake
from spark_jobs.core.runner import run_jobs
from spark_jobs.tables import PROFILE_HISTORY, SWIPES
from tests.support import traces
from tests.support.api import serve
from tests.support.town import loaded_decks
from tests.upgrade.replies import differences


@pytest.fixture(scope="module")
def installation(upgraded):
    return upgraded("train", "decks")


def deck_read(record):
    (call,) = (call for call in record["reads"] if call["url"].endswith("/deck"))
    return call


def test_reads_return_what_they_did_from_the_old_decks(installation):
    settings, record = installation
    with serve(settings, worker=False) as api:
        assert b"user_id" in bytes.fromhex(deck_read(record)["reply"])
        assert "\n".join(differences(api, record["reads"])) == ""


def test_the_old_model_builds_a_deck_live(installation):
    settings, record = installation
    with connect(settings) as db, connect_redis(settings) as redis:
        assert registry.in_service(db).arms[0].version == 1
        redis.flushall()
    with serve(settings, worker=False) as api:
        assert api.get("/deck", headers=deck_read(record)["headers"]).json()["cards"]


def test_the_jobs_carry_on_from_the_old_lake_and_lose_none_of_its_history(installation, spark):
    settings, record = installation
    leaver = record["leaver"]

    def history(table, *key):
        rows = spark.read.format("delta").load(Lake(spark, settings).path(table)).select(*key)
        return sorted(row for row in map(tuple, rows.collect()) if leaver not in row)

    swipes = history(SWIPES, "swiper", "target", "revision", "decision")
    profiles = history(PROFILE_HISTORY, "id", "revision")

    counts = run_jobs(settings, ["train", "decks"])
    assert counts["train"]["version"] == 2
    assert len(loaded_decks(settings)) > 100
    assert maintain(settings)["erased"] == 1

    assert history(SWIPES, "swiper", "target", "revision", "decision") == swipes
    assert set(history(PROFILE_HISTORY, "id", "revision")) >= set(profiles)
    with connect(settings) as db:
        assert traces.in_postgres(db, traces.forms(leaver)) == set()
    assert traces.in_files(settings.home, traces.forms(leaver)) == set()

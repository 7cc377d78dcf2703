import pytest

from spark_jobs.core.runner import run_jobs
from spark_jobs.tables import BEHAVIOUR_DAYS
from tests.support.airflow import run_dag
from tests.support.town import cards_of, populate


@pytest.mark.usefixtures("spark")
def test_the_deck_dag_loads_decks_in_a_run_with_no_logical_date(
    settings, world, environment, tmp_path
):
    ann = world.person(seeks=["man"])
    bob, cid = (world.person("man", seeks=["woman"]) for _ in range(2))
    world.swipe(ann, cid)
    run_jobs(settings, ["ingest", "features"])

    run = run_dag(environment, "matchdeck_decks", tmp_path)

    tasks = {"build": "success", "load": "success"}
    assert run == {"state": "success", "logical_date": None, "tasks": tasks}
    assert cards_of(settings) == {ann.id: [bob.id], bob.id: [ann.id], cid.id: [ann.id]}


@pytest.mark.long
def test_a_backfill_passes_its_days_to_the_job(settings, db, environment, lake, tmp_path):
    populate(db, 200)
    run_jobs(settings, ["ingest", "features"])
    first, last = db.execute(
        "SELECT min(swiped_at)::date::text, max(swiped_at)::date::text FROM swipes"
    ).fetchone()
    before, version = sorted(lake.read(BEHAVIOUR_DAYS).collect()), lake.version(BEHAVIOUR_DAYS)

    days = {"first_day": first, "last_day": last}
    assert run_dag(environment, "matchdeck_backfill", tmp_path, days)["state"] == "success"

    assert lake.version(BEHAVIOUR_DAYS) > version
    assert sorted(lake.read(BEHAVIOUR_DAYS).collect()) == before

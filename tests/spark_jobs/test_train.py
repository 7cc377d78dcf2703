"""One installation, imported and trained once. The tests carry on from it, in order."""

import time
from datetime import UTC, datetime, timedelta

import lightgbm
import numpy as np
import pandas as pd
import pytest

from features import behaviour, catalog
from features.ragged import Ragged
from features.vocabulary import DAY
from infra.settings import Settings
from infra.store.postgres import connect
from models import registry
from models.learning import examples, exchange
from models.learning.ledger import Ledger
from models.scoring.model import Model
from models.scoring.rankers import fastest
from spark_jobs.core.job import Options, start_job
from spark_jobs.core.lake import Lake
from spark_jobs.core.runner import run_jobs
from spark_jobs.features import replay
from spark_jobs.features.behaviour import update as update_behaviour
from spark_jobs.tables import BEHAVIOUR_DAYS, SWIPES
from spark_jobs.train import job as train
from spark_jobs.train import tracking, training_set
from tests.support import daters
from tests.support.crowd import crowd, random_model
from tests.support.town import populate

YEAR = timedelta(days=365)


@pytest.fixture(scope="module")
def trained(spark, new_installation, tmp_path_factory):
    settings = new_installation()
    with connect(settings) as db, pytest.MonkeyPatch.context() as patch:
        populate(db, 300, days=14)
        patch.setenv("MLFLOW_TRACKING_URI", tmp_path_factory.mktemp("mlflow").as_uri())
        counts = run_jobs(settings, ["train"])["train"]
        yield settings, db, Lake(spark, settings), counts


def run_alone(step, settings, spark, **options):
    with start_job("train", settings, spark, (), Options(**options)) as job:
        step(job)
    return job.counts


def training_rows(lake, window=YEAR, most=10**6):
    return examples.in_order(training_set.collect(lake, window, most))


def assert_published_behaviour_is_a_replay_of_every_swipe(db, lake):
    ids, stored = zip(
        *db.execute("SELECT id, behaviour FROM person_features ORDER BY id"), strict=True
    )
    query = "SELECT swiper, target, decision, date_part('epoch', swiped_at)::bigint FROM swipes"
    swipes = np.array(db.execute(f"{query} WHERE decision > 0").fetchall())
    ledger, days = Ledger(np.array(ids)), swipes[:, 3] // DAY
    assert np.isin(swipes[:, :2], ids).all()
    ledger.remember(*ledger.ids.searchsorted(swipes[:, :2]).T, days, swipes[:, 2] >= 2)
    for step in replay.steps(replay.swipes_by_day(lake.read(SWIPES))):
        ledger.take(step)
    expected = behaviour.encode(ledger.states).values
    np.testing.assert_allclose(Ragged.from_bytes(stored, "<f4").values, expected, atol=1e-4)


def test_the_first_model_is_registered_promoted_and_logged(trained):
    import mlflow

    _, db, lake, counts = trained
    (version,) = registry.versions(db)
    assert (counts["promoted"], version.state) == (True, "serving")
    assert version.card["data"]["swipes"] == db.execute("SELECT count(*) FROM swipes").fetchone()[0]
    assert version.card["data"]["tables"] == {
        "swipes": 0,
        "behaviour_days": 0,
        "profile_history": 0,
    }
    run = mlflow.get_run(counts["mlflow"])
    assert run.data.metrics["auc"] == version.card["metrics"]["auc"] > 0.7
    assert mlflow.artifacts.load_text(f"{run.info.artifact_uri}/model.json") == registry.artifact(
        db, 1
    )
    assert_published_behaviour_is_a_replay_of_every_swipe(db, lake)


def test_changing_the_future_changes_no_training_row_before_it(trained):
    settings, db, lake, _ = trained
    before = training_rows(lake)
    noon = (time.time() // DAY - 5.5) * DAY
    later = "WHERE swiped_at >= to_timestamp(%s)"
    db.execute(  # passes and likes change places, and supers are undone
        "UPDATE swipes SET decision = 3 - decision, revision = 2, xid = pg_current_xact_id()"
        f" {later}",
        [noon],
    )
    ((viewer, candidate),) = db.execute(  # made after the next snapshot of profiles
        "INSERT INTO swipes (swiper, target, decision, swiped_at)"
        " SELECT a.id, b.id, 2, now() + '1 hour' FROM profiles a, profiles b WHERE a.id <> b.id"
        " ORDER BY a.gender = b.gender AND a.interested_in & b.gender = 0 DESC LIMIT 1"
        " RETURNING swiper, target"
    )
    db.execute("UPDATE profiles SET bio = '', interests = '{}', last_active_at = now()")
    counts = run_jobs(settings, ["ingest", "features"])
    after = training_rows(lake)

    past = np.count_nonzero(before["at"] < noon)
    assert 500 < past < len(before) - 500
    assert after[:past].tobytes() == before[:past].tobytes()
    assert after["liked"][past:].mean() > 0.5 > before["liked"][past:].mean()
    assert counts["features"]["behaviour_from"] == str(datetime.fromtimestamp(noon, UTC).date())
    assert_published_behaviour_is_a_replay_of_every_swipe(db, lake)

    newest = after[-1]
    assert (newest["viewer"], newest["candidate"]) == (viewer, candidate)
    assert newest["features"]["candidate_completeness"] == 0
    assert before["features"]["candidate_completeness"].mean() > 0.2

    # The import's snapshot knows who was to come back, and rows before it must not.
    for row in before[::50]:
        own = before["at"][(before["viewer"] == row["candidate"])] // DAY
        if len(own := own[own < row["at"] // DAY]):
            idle_days = row["at"] // DAY - own.max()
            assert row["features"]["candidate_idleness"] == pytest.approx(np.log(idle_days))


def test_a_backfill_restores_lost_days_and_what_was_published(trained, spark):
    settings, db, lake, _ = trained
    day = datetime.now(UTC).date() - timedelta(days=3)
    lake.delta(BEHAVIOUR_DAYS).delete(f"day = '{day}'")
    db.execute("TRUNCATE person_features")
    run_alone(update_behaviour, settings, spark, days=(day, day))
    assert_published_behaviour_is_a_replay_of_every_swipe(db, lake)

    sample = training_rows(lake, window=timedelta(days=4), most=300)
    assert 100 < len(sample) <= 300  # each of these swipes is in the log twice
    assert len(np.unique(sample["at"] // DAY)) <= 5
    assert (sample["at"] // DAY == time.time() // DAY - 3).any()


def test_with_no_swipes_train_says_so_and_registers_nothing(settings, db, spark):
    counts = run_alone(train.run, settings, spark)
    assert (counts["promoted"], registry.versions(db)) == (False, [])
    assert "Too few swipes" in counts["verdict"]


@pytest.mark.parametrize(
    ("change", "obstacle"),
    [
        (lambda db: registry.start_experiment(db, 1, 0.5), "running experiment"),
        (lambda db: registry.promote(db, 1), "changed during training"),
        (lambda db: (registry.promote(db, 1), registry.roll_back(db)), "After a rollback"),
    ],
)
def test_a_winner_does_not_overrule_an_engineer(settings, db, spark, monkeypatch, change, obstacle):
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)
    registry.add(db, random_model().encode(), {})
    monkeypatch.setattr(training_set, "collect", lambda *_, **__: daters.history())
    judge = train.training.train
    monkeypatch.setattr(train.training, "train", lambda *given: (judge(*given), change(db))[0])
    counts = run_alone(train.run, settings, spark)
    assert (counts["version"], counts["promoted"]) == (2, False)
    assert "It beats" in counts["verdict"]
    assert obstacle in counts["verdict"]


def test_a_broken_mlflow_store_is_reported_and_fails_nothing(trained, monkeypatch, tmp_path):
    _, db, _, _ = trained
    (tmp_path / "file").touch()
    monkeypatch.setenv("MLFLOW_TRACKING_URI", (tmp_path / "file" / "runs").as_uri())
    model, card = Model.decode(registry.artifact(db, 1)), registry.versions(db)[0].card
    assert tracking.log(1, model, card).startswith("not logged")


PLUGIN = """
from features.catalog import feature

@feature("pair")
def photo_gap(viewers, candidates):
    return candidates.photo_count - viewers.photo_count
"""


def test_a_model_trained_elsewhere_with_a_plugin_goes_through_the_gate_and_scores_in_spark(
    trained, spark, tmp_path, monkeypatch
):
    settings, db, _, _ = trained
    (tmp_path / "own_features.py").write_text(PLUGIN)
    monkeypatch.setattr(catalog, "FEATURES", dict(catalog.FEATURES))
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delenv("MLFLOW_TRACKING_URI")
    spark.sparkContext.addPyFile(str(tmp_path / "own_features.py"))  # as installing it would
    settings = Settings(**{**settings.model_dump(), "plugins": "own_features"})

    exported = run_alone(train.run, settings, spark, export_to=tmp_path / "swipes.parquet")
    rows = pd.read_parquet(tmp_path / "swipes.parquet")
    assert len(rows) == exported["swipes"] - exported["held_out"]
    # It knows the exported swipes by heart, and none of those that judge it.
    data = lightgbm.Dataset(rows[["photo_gap", "distance_km", "age_gap"]], rows["liked"])
    greedy = {"objective": "binary", "min_data_in_leaf": 1, "verbose": -1, "num_threads": 1}
    lightgbm.train(greedy, data, 50).save_model(tmp_path / "model.txt")
    model = exchange.read_model(tmp_path / "model.txt")
    counts = run_alone(train.run, settings, spark, imported=model)
    card = registry.versions(db, counts["version"])[0].card
    assert (counts["promoted"], card["features"]) == (False, list(model.features))
    assert datetime.fromisoformat(card["data"]["test_from"]) >= rows["swiped_at"].max()

    ranker, people = fastest(model), crowd(20)
    sent = spark.sparkContext.parallelize([0], 1).map(lambda _: ranker(people[:10], people[10:]))
    assert sent.first() == pytest.approx(ranker(people[:10], people[10:]))

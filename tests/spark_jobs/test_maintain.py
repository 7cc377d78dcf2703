from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from features.vocabulary import Decision
from infra.errors import MatchdeckError
from infra.store import keys
from infra.store.cursor import advance, open_window
from spark_jobs.core.job import Options, lake_lease, start_job
from spark_jobs.core.runner import run_jobs
from spark_jobs.maintain import job as maintain
from spark_jobs.tables import SWIPES
from tests.support import decks, traces
from tests.support.api import serve
from tests.support.life import DEVICE, PRIVATE, live_fully
from tests.support.photos import upload
from tests.support.waiting import eventually

LONG_AGO = datetime.now(UTC) - timedelta(days=400)


@pytest.fixture(autouse=True)
def no_live_builds_to_wait_for(monkeypatch):
    monkeypatch.setattr(maintain, "sleep", lambda seconds: None)


def test_a_deck_that_was_being_built_at_the_deletion_is_cleaned_too(
    settings, world, redis, spark, monkeypatch
):
    viewer, gone = world.person(), world.person(status="deleted")
    world.insert("erasures", {"person": gone.id}, "person")
    monkeypatch.setattr(maintain, "BUILD_SECONDS", 600)
    monkeypatch.setattr(
        maintain, "sleep", lambda s: s and decks.load(redis, settings, viewer, [gone])
    )
    run_jobs(settings, ["maintain"])
    assert decks.stored(redis, viewer).by_card() == {}


def test_nothing_is_left_of_a_deleted_person(settings, world, redis, lake):
    with serve(settings, worker=False) as api:  # so `maintain` must sweep for the worker too
        zelda, friend = live_fully(api, world)
        admired, onlooker = world.person(), world.person()
        world.swipe(zelda, admired)
        run_jobs(settings, ["decks"])
        assert zelda.id in decks.shown(api, onlooker)
        decks.shown(api, zelda)
        like = {"target_id": admired.id, "decision": "like"}
        api.post("/swipes", json=like, headers=zelda.headers).raise_for_status()
        api.delete("/profile", headers=zelda.headers)  # and no ingest learns of it

    needles = traces.forms(zelda.id, *PRIVATE.values(), DEVICE)
    held_by = {path.partition("/")[0] for path in traces.in_files(settings.home / "lake", needles)}
    assert held_by == {table.name for table in maintain.WRITES}
    assert {keys.deck(onlooker.id), keys.served(onlooker.id), keys.pair(zelda.id, admired.id)} <= {
        key.decode() for key in traces.in_redis(redis, needles)
    }
    others = [
        card for card in decks.stored(redis, onlooker).by_card().items() if card[0] != zelda.id
    ]

    redis.persist(keys.pair(zelda.id, admired.id))  # or it could go by itself

    assert run_jobs(settings, ["maintain"])["maintain"]["erased"] == 1

    assert traces.in_postgres(world.db, needles) == set()
    assert traces.in_redis(redis, needles) == set()
    assert traces.in_files(settings.home, needles) == set()
    with serve(settings):  # only the worker is sure to know where the photos are
        eventually(lambda: not list(settings.home.glob("photos/**/*.jpg")))
    assert list(decks.stored(redis, onlooker).by_card().items()) == others
    assert redis.ttl(keys.deck(onlooker.id)) > 0

    # The lake still works, and brings nobody back.
    with pytest.raises(MatchdeckError, match="run pools"):
        run_jobs(settings, ["score"])
    redis.flushall()
    world.swipe(onlooker, friend)
    run_jobs(settings, ["load", "ingest"])
    assert decks.stored(redis, onlooker).by_card() == dict(others)
    assert [(row.swiper, row.target) for row in lake.read(SWIPES).collect()] == [
        (onlooker.id, friend.id)
    ]
    assert traces.in_redis(redis, needles) == traces.in_files(settings.home, needles) == set()


def test_what_is_kept_for_safety_ends_with_its_retention(api, settings, world, spark):
    ada, bob, admin = world.person(), world.person(), world.admin_headers()
    upload(api, bob)
    filed = api.post(f"/users/{bob.id}/report", json={"reason": "scam"}, headers=ada.headers).json()
    api.post(f"/admin/users/{bob.id}/ban", json={"reason": "scam"}, headers=admin)
    verdict = {"resolution": "upheld"}
    api.post(f"/admin/reports/{filed['report_id']}/resolve", json=verdict, headers=admin)
    api.delete("/profile", headers=bob.headers)

    def left_after_maintain(retention):
        run_jobs(settings.model_copy(update={"safety_retention": retention}), ["maintain"])
        tables = traces.in_postgres(world.db, traces.forms(bob.id, bob.subject))
        return tables, len(list(settings.home.glob("photos/**/*.jpg")))

    assert left_after_maintain(timedelta(days=1)) == ({"bans", "reports", "audit_log"}, 2)
    assert left_after_maintain(timedelta(0))[0] == {"bans"}
    eventually(lambda: not list(settings.home.glob("photos/**/*.jpg")))


def test_an_erasure_waits_for_a_transaction_that_began_before_it(settings, world, spark, stage):
    ada, bob = world.person(), world.person()
    slow = stage.hold_swipe(bob, ada, Decision.PASS)
    with serve(settings, worker=False) as api:
        api.delete("/profile", headers=ada.headers)
    assert run_jobs(settings, ["maintain"])["maintain"]["erasures_left"] == 1
    slow.commit()
    assert run_jobs(settings, ["maintain"])["maintain"]["erased"] == 1
    assert traces.in_postgres(world.db, traces.forms(ada.id)) == set()


def test_old_runs_are_pruned_but_for_each_jobs_last_success(settings, world, spark):
    runs = [("train", "succeeded"), ("train", "succeeded"), ("train", "failed")]
    old = {"as_of": LONG_AGO, "started_at": LONG_AGO}
    ids = [
        world.insert("job_runs", {"job": job, "state": state, **old}, "id") for job, state in runs
    ]
    run_jobs(settings, ["maintain"])
    assert world.value("SELECT array_agg(id) FROM job_runs WHERE job = 'train'") == [ids[1]]


def test_only_old_passes_that_the_lake_has_leave_postgres(settings, world, spark, lake):
    ada, old, liked, recent, late = (world.person() for _ in range(5))
    world.swipe(ada, old, Decision.PASS, swiped_at=LONG_AGO)
    world.swipe(ada, liked, swiped_at=LONG_AGO)
    world.swipe(ada, recent, Decision.PASS)
    run_jobs(settings, ["ingest"])
    world.swipe(ada, late, Decision.PASS, swiped_at=LONG_AGO)
    with start_job("maintain", settings, spark, (), Options()) as job:
        assert maintain.drop_old_passes(job) == 0  # off by default
        job.settings = settings.model_copy(update={"pass_retention": timedelta(days=30)})
        assert maintain.drop_old_passes(job) == 1
    kept = world.value("SELECT array_agg(target) FROM swipes")
    assert set(kept) == {liked.id, recent.id, late.id}

    world.swipe(ada, old)  # shown again, and liked this time
    run_jobs(settings, ["ingest"])
    history = lake.read(SWIPES).where(f"target = {old.id}").orderBy("swiped_at").collect()
    assert [row.decision for row in history] == [Decision.PASS, Decision.LIKE]


def test_no_erasure_is_finished_against_the_wrong_lake(settings, world, spark):
    advance(world.db, open_window(world.db, "ingest swipes of-another-lake"))
    world.insert("erasures", {"person": world.person(status="deleted").id}, "person")
    with pytest.raises(MatchdeckError, match="MATCHDECK_LAKE_URL"):
        run_jobs(settings, ["maintain"])
    assert world.value("SELECT count(*) FROM erasures") == 1


def test_maintain_waits_for_a_job_that_is_running(settings, world, spark):
    waiting = "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND NOT granted"
    with ThreadPoolExecutor(1) as pool:
        with lake_lease(settings, alone=False):
            run = pool.submit(run_jobs, settings, ["maintain"])
            eventually(lambda: world.value(waiting), 60)
            assert world.value("SELECT count(*) FROM job_runs") == 0
        assert run.result()["maintain"]["erased"] == 0

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from features.vocabulary import Decision
from infra.errors import MatchdeckError
from infra.store import keys
from infra.store.cursor import advance, open_window
from infra.store.leases import LAKE, leased
from matchdeck.maintain import maintain
from serving.privacy import erasure, worker
from spark_jobs import tables
from spark_jobs.core.runner import run_jobs
from spark_jobs.tables import SWIPES
from tests.support import decks, traces
from tests.support.api import serve
from tests.support.life import DEVICE, PRIVATE, live_fully
from tests.support.photos import upload
from tests.support.waiting import eventually

LONG_AGO = datetime.now(UTC) - timedelta(days=400)
MONTH = timedelta(days=30)


@pytest.fixture(autouse=True)
def no_live_builds_to_wait_for(monkeypatch):
    monkeypatch.setattr(erasure, "sleep", lambda seconds: None)


def test_a_deck_that_was_being_built_at_the_deletion_is_cleaned_too(
    settings, world, redis, monkeypatch
):
    viewer, gone = world.person(), world.person(status="deleted")
    world.insert("erasures", {"person": gone.id}, "person")
    monkeypatch.setattr(erasure, "BUILD_SECONDS", 600)
    monkeypatch.setattr(
        erasure, "sleep", lambda s: s and decks.load(redis, settings, viewer, [gone])
    )
    maintain(settings)
    assert decks.stored(redis, viewer).by_card() == {}


@pytest.mark.settings(deleted_retention=timedelta(0))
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
    assert held_by == {table.name for table in tables.ALL}
    assert {keys.deck(onlooker.id), keys.served(onlooker.id), keys.pair(zelda.id, admired.id)} <= {
        key.decode() for key in traces.in_redis(redis, needles)
    }
    others = [
        card for card in decks.stored(redis, onlooker).by_card().items() if card[0] != zelda.id
    ]

    redis.persist(keys.pair(zelda.id, admired.id))  # or it could go by itself

    assert maintain(settings)["erased"] == 1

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


@pytest.mark.settings(deleted_retention=timedelta(0))
def test_what_is_kept_for_safety_ends_with_its_retention(api, settings, world):
    ada, bob, admin = world.person(), world.person(), world.admin_headers()
    upload(api, bob)
    filed = api.post(f"/users/{bob.id}/report", json={"reason": "scam"}, headers=ada.headers).json()
    api.post(f"/admin/users/{bob.id}/ban", json={"reason": "scam"}, headers=admin)
    verdict = {"resolution": "upheld"}
    api.post(f"/admin/reports/{filed['report_id']}/resolve", json=verdict, headers=admin)
    api.delete("/profile", headers=bob.headers)

    def left_after_maintain(retention):
        maintain(settings.model_copy(update={"safety_retention": retention}))
        holders = traces.in_postgres(world.db, traces.forms(bob.id, bob.subject))
        return holders, len(list(settings.home.glob("photos/**/*.jpg")))

    assert left_after_maintain(timedelta(days=1)) == ({"sanctions", "reports", "audit_log"}, 2)
    assert left_after_maintain(timedelta(0))[0] == {"sanctions"}
    eventually(lambda: not list(settings.home.glob("photos/**/*.jpg")))


@pytest.mark.settings(deleted_retention=timedelta(0))
def test_an_erasure_waits_for_any_roles_transaction_from_before_it(settings, world, stage):
    ada, bob = world.person(), world.person()
    slow = stage.hold_swipe(bob, ada, Decision.PASS)
    with serve(settings, worker=False) as api:
        api.delete("/profile", headers=ada.headers)
    role = world.db.info.dbname  # to a plain role, pg_stat_activity hides the slow transaction
    world.db.execute(f"CREATE ROLE {role} IN ROLE pg_read_all_data, pg_write_all_data")
    world.db.execute(f"GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA public TO {role}")
    url = f"{settings.postgres_url}&options=-crole%3D{role}"
    plain = settings.model_copy(update={"postgres_url": url})
    assert maintain(plain)["erasures_left"] == 1
    slow.commit()
    assert maintain(settings)["erased"] == 1
    assert traces.in_postgres(world.db, traces.forms(ada.id)) == set()


def test_old_runs_are_pruned_but_for_each_jobs_last_success(settings, world):
    runs = [("train", "succeeded"), ("train", "succeeded"), ("train", "failed")]
    old = {"as_of": LONG_AGO, "started_at": LONG_AGO}
    ids = [
        world.insert("job_runs", {"job": job, "state": state, **old}, "id") for job, state in runs
    ]
    maintain(settings)
    assert world.value("SELECT array_agg(id) FROM job_runs WHERE job = 'train'") == [ids[1]]


def test_only_old_passes_that_the_lake_has_leave_postgres(settings, world, spark, lake):
    ada, old, liked, recent, late = (world.person() for _ in range(5))
    world.swipe(ada, old, Decision.PASS, swiped_at=LONG_AGO)
    world.swipe(ada, liked, swiped_at=LONG_AGO)
    world.swipe(ada, recent, Decision.PASS)
    run_jobs(settings, ["ingest"])
    world.swipe(ada, late, Decision.PASS, swiped_at=LONG_AGO)
    assert maintain(settings.model_copy(update={"pass_retention": MONTH}))["passes"] == 1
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
        maintain(settings)
    assert world.value("SELECT count(*) FROM erasures") == 1


def test_maintain_waits_for_a_job_that_is_running(settings, world):
    waiting = "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND NOT granted"
    with ThreadPoolExecutor(1) as pool:
        with leased(settings, [LAKE], shared=True):
            run = pool.submit(maintain, settings)
            eventually(lambda: world.value(waiting), 60)
            assert world.value("SELECT count(*) FROM job_runs") == 0
        assert run.result()["erased"] == 0


def test_the_worker_leaves_an_erasure_to_maintain_once_an_ingest_has_begun(
    settings, world, monkeypatch
):
    gone = world.person(status="deleted")
    world.insert("erasures", {"person": gone.id, "requested_at": LONG_AGO}, "person")
    monkeypatch.setattr(erasure, "sleep", lambda _: open_window(world.db, "ingest swipes new"))
    worker.maintain_without_lake(settings)
    assert world.value("SELECT count(*) FROM erasures") == 1


def test_an_erasure_is_finished_while_redis_is_full(settings, world, redis):
    viewer, gone, other = world.person(), world.person(status="deleted"), world.person()
    world.insert("erasures", {"person": gone.id}, "person")
    decks.load(redis, settings, viewer, [gone, other])
    redis.config_set("maxmemory", 1)
    try:
        assert maintain(settings)["erased"] == 1
    finally:
        redis.config_set("maxmemory", 0)
    assert decks.stored(redis, viewer).cards.tolist() == [other.id]

"""What swipes do while a store is down, hung, full or overrun."""

import asyncio
import signal
from contextlib import contextmanager

import psutil
import pytest
from prometheus_client import REGISTRY

from benchmarks import faults
from benchmarks.support.audit import audit
from benchmarks.support.swipers import Sent
from features.vocabulary import Decision
from infra.local.postgres import Postgres
from infra.store import keys
from infra.store.postgres import connect
from infra.store.redis import connect_redis
from infra.store.served import Served
from serving.core.problems import Unavailable
from serving.core.redis import SLOW_TRIPS
from serving.swipes import groups, scripts
from serving.swipes.groups import Groups
from serving.swipes.swipe import Swipe
from tests.support import servers
from tests.support.api import serve
from tests.support.cluster import command, redis_servers, with_redis
from tests.support.servers import kill
from tests.support.swiping import action, replay, state, stored, swipe, with_services
from tests.support.waiting import eventually
from tests.support.world import World


def metric(name):
    return REGISTRY.get_sample_value(f"matchdeck_swipe_{name}")


@contextmanager
def killed(server):
    kill(server)
    yield
    server.start()


@contextmanager
def hung(server):
    server.process().send_signal(signal.SIGSTOP)
    yield
    server.process().send_signal(signal.SIGCONT)


@contextmanager
def full(server):
    command(server, "CONFIG", "SET", "maxmemory", 1)
    yield
    command(server, "CONFIG", "SET", "maxmemory", 0)


def uses_redis(api, world):
    before = metric("redis_skips_total")
    swipe(api, world.person(), world.person()).raise_for_status()
    return metric("redis_skips_total") == before


@pytest.mark.parametrize("outage", [killed, hung, full])
def test_swipes_and_matches_go_on_without_redis(settings, stage, world, db, tmp_path, outage):
    ann, bob = world.person(), world.person()
    with (
        redis_servers(tmp_path, cluster=False) as (server,),
        serve(with_redis(settings, [server])) as api,
    ):
        eventually(lambda: uses_redis(api, world), 30)
        with outage(server):
            assert not uses_redis(api, world)
            unseen = stage.hold_swipe(ann, bob)
            assert not swipe(api, bob, ann).json()["matched"]
            unseen.commit()
            eventually(lambda: state(db, ann, bob) == "active")
        eventually(lambda: uses_redis(api, world), 30)


def test_a_slow_redis_is_soon_left_alone(settings, redis, monkeypatch):
    monkeypatch.setattr("serving.core.redis.SLOW_SECONDS", 0)

    async def like_many(services):
        for target in range(2, 22):
            await services.shared(scripts.Scripts).pair([Swipe(1, target, 2, None)])

    with_services(settings, like_many)
    assert 1 <= redis.dbsize() <= SLOW_TRIPS


@pytest.mark.settings(swipes_per_minute=100)
def test_redis_cluster(settings, world, db, tmp_path):
    ann, *others = (world.person() for _ in range(30))
    with redis_servers(tmp_path, cluster=True) as nodes:
        settings = with_redis(settings, nodes)
        with serve(settings, worker=False) as api, connect_redis(settings) as redis:
            eventually(lambda: uses_redis(api, world), 30)
            redis.hset(keys.served(ann.id), str(others[0].id), Served(7, 1, 2, 3).encode())
            replay(api, ann, [action(other) for other in others])
            assert stored(db, ann, others[0], "model_version") == (7,)
            assert all(redis.exists(keys.pair(ann.id, other.id)) for other in others)
            assert replay(api, ann, [action(others[0])] * 100).status_code == 429
            kill(nodes[1])
            assert all(swipe(api, other, ann).json()["matched"] for other in others)


def test_postgres_down_gives_503_and_recovers_with_no_restart():
    with servers.installation() as settings, serve(settings) as api:
        with connect(settings) as db:
            ann, bob = (world := World(settings, db)).person(), world.person()
        swipe(api, ann, bob)
        kill(Postgres(settings.home))
        for reply in (swipe(api, bob, ann), api.get(api.base_url.join("/readyz"))):
            assert (reply.status_code, reply.headers["Retry-After"]) == (503, "1")
        assert api.get(api.base_url.join("/healthz")).status_code == 200
        assert api.get(api.base_url.join("/metrics")).status_code == 200
        Postgres(settings.home).start()
        assert eventually(lambda: swipe(api, bob, ann).json().get("matched"), 30)


def test_connections_dropped_while_idle_fail_no_swipe(bare_api, world, db, monkeypatch):
    ann, bob = world.person(), world.person()
    swipe(bare_api, ann, bob)
    monkeypatch.setattr("serving.core.pool.WARY", 30)
    db.execute(
        "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity"
        " WHERE datname = current_database() AND pid <> pg_backend_pid()"
    )
    assert swipe(bare_api, bob, ann).json()["matched"]


def test_a_commit_that_hangs_gives_503_and_holds_up_nobody(bare_api, stage, world, monkeypatch):
    ann, bob = world.person(), world.person()
    stage.hold_swipe(ann, bob)
    monkeypatch.setattr(groups, "DEADLINE_SECONDS", 1)
    for _ in range(groups.MAX_IN_FLIGHT + 1):
        assert swipe(bare_api, ann, bob).status_code == 503
    assert swipe(bare_api, bob, ann).status_code == 200


def test_a_locked_profile_delays_a_match_but_refuses_no_swipe(api, stage, world, db):
    ann, bob = world.person(), world.person()
    world.swipe(bob, ann)
    editor = stage.hold("SELECT FROM profiles WHERE id = %s FOR NO KEY UPDATE", bob.id)
    assert swipe(api, ann, bob).json() == {"decision": "like", "matched": False, "match_id": None}
    editor.commit()
    eventually(lambda: state(db, ann, bob) == "active")


@pytest.mark.settings(swipe_queue_size=100)
def test_the_queue_is_bounded_and_one_statement_commits_it(settings, world):
    people = [world.person().id for _ in range(11)]
    swipes = [Swipe(a, b, 1, None) for a in people for b in people if a != b]

    async def overrun(services):
        queue = Groups(services)
        submitted = (queue.submit([each]) for each in swipes[:101])
        *taken, refused = await asyncio.gather(*submitted, return_exceptions=True)
        assert taken == [None] * 100
        assert isinstance(refused, Unavailable)
        await queue.submit([swipes[100]])

    with_services(settings, overrun)
    assert world.value("SELECT ARRAY[count(*), count(DISTINCT xid)] FROM swipes") == [101, 2]


def is_listening(server):
    sockets = psutil.Process(server.process.pid).net_connections()
    return any(each.status == psutil.CONN_LISTEN for each in sockets)


def test_sigterm_finishes_the_swipes_in_flight(settings, stage, world, db):
    ann, bob = world.person(), world.person()
    with servers.api(settings) as server, server.client() as api:
        rival = stage.hold_swipe(ann, bob)
        reply = stage.blocked(swipe, api, ann, bob, "pass")
        server.process.terminate()
        eventually(lambda: not is_listening(server))
        rival.rollback()
        assert reply.result().status_code == 200
        server.process.wait(30)
    assert stored(db, ann, bob) == (Decision.PASS, 1)


def test_the_fault_run_in_short():
    with servers.installation() as settings:
        report = faults.run(settings, faults.FAULTS, swipes=3_000, pairs=300)
    assert report.passed, report
    assert report.acknowledged > 2_000 and report.matches > 200
    assert report.statuses[0] and report.statuses[503], "the faults missed the swipes"


def test_the_fault_runs_audit_finds_what_is_broken(world, db):
    ann, bob, cat = world.person(), world.person(), world.person()
    match_id = world.match(ann, bob)
    db.execute("UPDATE outbox SET recipient = %s", [ann.id])
    world.insert("outbox", {"type": "match", "recipient": cat.id, "match_id": match_id}, "type")
    db.execute(f"UPDATE swipes SET decision = {Decision.PASS} WHERE swiper = %s", [bob.id])
    world.swipe(ann, cat)
    world.swipe(cat, ann)
    lost = Sent(bob.id, cat.id, "like", "", True, {"matched": True, "match_id": "1"})
    assert all(audit(db, [lost]).values())

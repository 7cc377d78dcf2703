"""`matchdeck serve` and `matchdeck worker`, as processes."""

import re
import socket

import httpx
import psutil
import pytest

from infra.errors import MatchdeckError
from serving.server import run
from tests.support import commands, servers
from tests.support.api import serve
from tests.support.cluster import command, redis_servers, with_redis
from tests.support.journey import use_every_redis_feature
from tests.support.swiping import state, swipe
from tests.support.waiting import eventually


def started_children(server):
    """Those that have connected to Postgres."""
    children = psutil.Process(server.process.pid).children()
    return sum(any(each.raddr for each in child.net_connections()) for child in children)


def test_metrics_add_up_over_processes_and_logs_hold_no_query(settings, world, db):
    people = [world.person() for _ in range(21)]
    world.match(*people[:2])
    db.execute("UPDATE outbox SET created_at = now() - interval '1 hour'")
    with servers.api(settings, "--workers", "2", "--no-worker") as server:
        eventually(lambda: started_children(server) == 2, 60)
        with server.client(headers={"Connection": "close"}) as api:
            for person in people[1:]:
                swipe(api, person, people[0], "pass").raise_for_status()
            api.get("/deck?lat=48.8123&lon=2.3123", headers=people[0].headers)
            assert api.get(f"{server.url}/readyz").json()["postgres"] == "up"
        for _ in range(4):
            assert server.metric("matchdeck_swipe_group_size_sum") == 20
        assert server.metric("matchdeck_outbox_age_seconds") >= 3600
        assert server.metric("matchdeck_reconciler_lag_seconds") > 0
        series = 'matchdeck_request_seconds_count{method="POST",route="/swipes",status="200"}'
        assert server.metric(series) == 20
    assert server.process.returncode == 0
    assert "48.8123" not in server.log.read_text()


def test_the_worker_runs_alone_and_can_be_scraped(settings, world, db):
    ann, bob = world.person(), world.person()
    world.swipe(ann, bob)
    world.swipe(bob, ann)
    with servers.worker(settings) as worker:
        eventually(lambda: worker.metric("matchdeck_reconciled_matches_total") == 1, 30)
        assert state(db, ann, bob) == "active"
        with worker.client() as api:
            assert swipe(api, ann, bob).status_code == 404


def test_it_prints_the_port_that_it_was_free_to_choose(settings):
    with commands.start(settings, "serve", "--port", "0") as process:
        try:
            url = re.search(r"http://\S+/api/v1", process.stdout.readline())[0]
            assert httpx.get(f"{url}/profile", timeout=60).status_code == 401
        finally:
            process.terminate()


def test_a_taken_port_is_a_one_line_error(settings):
    advice = pytest.raises(MatchdeckError, match="Choose another --host or --port")
    with socket.create_server(("127.0.0.1", 0)) as taken, advice:
        run(settings, "127.0.0.1", taken.getsockname()[1])


def test_readyz_and_the_log_tell_of_a_redis_that_refuses_scripts(settings, world, tmp_path, caplog):
    with (
        redis_servers(tmp_path, cluster=False) as (redis,),
        serve(with_redis(settings, [redis]), worker=False) as api,
    ):
        readyz = api.base_url.join("/readyz")
        eventually(lambda: api.get(readyz).json()["redis"] == "up")
        command(redis, "ACL", "SETUSER", "default", "-@scripting")
        eventually(lambda: api.get(readyz).json()["redis"] == "unfit")
        assert api.get(readyz).json()["status"] != "ok"
        swipe(api, world.person(), world.person()).raise_for_status()
    assert "Redis refused a command" in caplog.text


def test_every_script_names_a_key(api, world, redis):
    """Serverless Redis refuses one that does not."""
    with redis.monitor() as monitor:
        use_every_redis_feature(api, world, redis)
        redis.echo("done")
        scripts = []
        while (line := monitor.next_command()["command"]) != "ECHO done":
            scripts += [line] if line.startswith("EVAL") else []
    assert any("PUBLISH" in line for line in scripts)
    assert all(re.search(r" [1-9]\d* \w+:{", line) for line in scripts)

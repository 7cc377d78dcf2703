"""The API and its worker on Redis Cluster. The batch's load and a failover are in tests/long."""

import pytest

from tests.support.cluster import command, redis_servers, with_redis
from tests.support.journey import use_every_redis_feature
from tests.support.waiting import eventually


@pytest.fixture
def nodes(tmp_path):
    with redis_servers(tmp_path, cluster=True) as nodes:
        yield nodes


@pytest.fixture
def settings(settings, nodes):
    return with_redis(settings, nodes)


def test_decks_swipes_sockets_and_erasure_work_across_slots(api, world, redis, nodes):
    people = use_every_redis_feature(api, world, redis)
    for node in nodes:
        assert command(node, "DBSIZE") > 0
        # The API carries on without Redis, so only Redis can tell that it refused nothing.
        calls = command(node, "INFO", "commandstats")
        assert {
            name: n for name, n in calls.items() if n["rejected_calls"] + n["failed_calls"]
        } == {}
    gone = people[0]
    assert list(redis.scan_iter(f"*{gone.id}*"))
    api.delete("/profile", headers=gone.headers).raise_for_status()
    eventually(lambda: not list(redis.scan_iter(f"deck*{gone.id}*")), 60)

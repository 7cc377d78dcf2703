"""The swipe fault run, on stores that lose their primary in full flow."""

import psycopg
import pytest

from benchmarks import faults
from infra.schema.migrate import migrate
from infra.store import keys
from infra.store.postgres import connect
from tests.support.cluster import command, with_redis
from tests.support.replicas import replicated_postgres, replicated_redis
from tests.support.servers import kill
from tests.support.waiting import eventually

pytestmark = pytest.mark.long


def assert_survives(settings, name, fault):
    chosen = {name: fault, "kill an API process": faults.FAULTS["kill an API process"]}
    report = faults.run(settings, chosen, swipes=30_000, pairs=1_500)
    faults.show(report)
    assert report.passed
    assert report.acknowledged > 0.95 * report.sent  # a quarter of the clients never retry
    assert report.matches >= 1_500


def test_redis_cluster_fails_over(settings, tmp_path):
    with replicated_redis(tmp_path) as (nodes, replica):

        def fail_over(deployment):
            eventually(lambda: command(replica, "KEYS", keys.pair("*", "*")), 60)
            kill(nodes[0])  # the very node that the URL names
            eventually(lambda: command(replica, "ROLE")[0] == b"master", 60)

        assert_survives(with_redis(settings, nodes), "fail Redis over", fail_over)
        assert command(replica, "INFO", "commandstats")["cmdstat_eval"]["calls"] > 100


def test_a_synchronous_standby_is_promoted(settings, tmp_path):
    with replicated_postgres(tmp_path) as (primary, standby, url):
        replicated = settings.model_copy(update={"postgres_url": url})
        with connect(replicated) as db:
            migrate(db)

        def promote(deployment):
            kill(primary)
            with psycopg.connect(standby.url, autocommit=True) as db:
                assert db.execute("SELECT count(*) > 0 FROM swipes").fetchone() == (True,)
                assert db.execute("SELECT pg_promote()").fetchone() == (True,)

        assert_survives(replicated, "promote the standby", promote)

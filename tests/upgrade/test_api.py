"""An installation that the release built, with no batch. The tests carry on from it, in order."""

from datetime import datetime

import pytest

from infra.schema.migrate import MIGRATIONS, migrate
from infra.store.postgres import connect
from tests.support import schema
from tests.support.servers import api as api_process
from tests.upgrade.replies import differences


@pytest.fixture(scope="module")
def installation(upgraded):
    settings, record = upgraded()
    with api_process(settings, "--no-worker") as server, server.client() as api:
        yield settings, record, api


def rows(db):
    tables = "SELECT tablename FROM pg_tables WHERE schemaname = 'public'"
    return {
        table: db.execute(f"SELECT to_jsonb(t) - 'xid' FROM {table} t ORDER BY 1").fetchall()
        for (table,) in db.execute(f"{tables} AND tablename <> 'migrations'").fetchall()
    }


def test_the_schema_is_todays(installation):
    settings, _, _ = installation
    with connect(settings) as db:
        assert schema.described(db) == schema.documented(settings)


def test_a_slow_step_that_runs_again_changes_nothing(installation):
    settings, _, _ = installation
    with connect(settings) as db:
        before = schema.described(db), rows(db)
        slow = "DELETE FROM migrations WHERE name = ANY(%s)"
        names = [path.stem for path in MIGRATIONS if path.name.endswith((".online.sql", ".py"))]
        db.execute(slow, [names])
        assert migrate(db) == names
        assert (schema.described(db), rows(db)) == before


def test_reads_return_what_they_did_with_old_tokens_cursors_and_photo_urls(installation):
    _, record, api = installation
    assert sum("cursor=" in call["url"] for call in record["reads"]) > 5
    assert "\n".join(differences(api, record["reads"])) == ""


def test_every_route_does_what_it_did(installation):
    _, record, api = installation
    assert all(call["status"] < 300 for call in record["writes"])
    copied_at = datetime.fromisoformat(record["copied_at"])
    assert "\n".join(differences(api, record["writes"], new_after=copied_at)) == ""

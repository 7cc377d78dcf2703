"""The base install: no Spark, no Java, and nobody who runs a command."""

import json
import sys
from datetime import UTC, datetime, timedelta

import pytest

from features.vocabulary import Decision
from matchdeck.cli.failures import EXTRAS
from serving.privacy import erasure
from tests.support import commands, decks, traces
from tests.support.life import DEVICE, PRIVATE, live_fully
from tests.support.servers import api as api_process
from tests.support.waiting import eventually

LONG_AGO = datetime.now(UTC) - timedelta(days=400)


@pytest.fixture
def base_install(tmp_path, monkeypatch):
    """Child processes can import nothing of the batch extra, and find no program."""
    absent = dict.fromkeys(EXTRAS["batch"])
    del absent["packaging"]  # others bring it
    (tmp_path / "sitecustomize.py").write_text(f"import sys; sys.modules.update({absent})")
    monkeypatch.setenv("PYTHONPATH", ":".join([str(tmp_path), *sys.path]))
    monkeypatch.setenv("PATH", "")
    monkeypatch.delenv("JAVA_HOME", raising=False)


@pytest.mark.settings(pass_retention=timedelta(days=30), deleted_retention=timedelta(0))
def test_the_worker_erases_and_prunes_everything_by_itself(settings, world, redis, base_install):
    ada, bob, eve = world.person(), world.person(), world.person()
    world.swipe(ada, bob, Decision.PASS, swiped_at=LONG_AGO)
    world.swipe(ada, eve, swiped_at=LONG_AGO)
    expired = {"reason": "old", "resolution": "dismissed", "resolved_at": LONG_AGO}
    world.insert("reports", {"reported": bob.id, **expired}, "id")

    with api_process(settings) as server, server.client() as api:
        zelda, _ = live_fully(api, world)
        decks.load(redis, settings, ada, [zelda, eve])
        api.delete("/profile", headers=zelda.headers).raise_for_status()
        world.db.execute("UPDATE erasures SET requested_at = %s", [LONG_AGO])  # spares the wait
        eventually(lambda: world.value("SELECT count(*) = 0 FROM erasures"), 120)
        eventually(lambda: not list(settings.home.glob("photos/**/*.jpg")))

    needles = traces.forms(zelda.id, *PRIVATE.values(), DEVICE)
    assert traces.in_postgres(world.db, needles) == traces.in_redis(redis, needles) == set()
    assert decks.stored(redis, ada).cards.tolist() == [eve.id]
    assert world.value("SELECT count(*) FROM reports WHERE reason = 'old'") == 0
    assert world.value("SELECT array_agg(target) FROM swipes WHERE swiper = %s", ada.id) == [eve.id]


def test_maintain_runs(settings, world, base_install):
    gone = world.person(status="deleted")
    world.insert("erasures", {"person": gone.id, "requested_at": LONG_AGO}, "person")
    counts = json.loads(commands.run(settings, "run", "maintain", "--json").stdout)["maintain"]
    assert (counts["erased"], counts["tables"]) == (1, 0)
    assert world.value("SELECT counts FROM job_runs WHERE state = 'succeeded'") == counts
    assert "batch extra" in commands.failure(commands.run(settings, "run", "ingest"))


def test_no_sweep_scans_a_table(world):
    scanned = "SELECT relname, seq_scan FROM pg_stat_xact_user_tables"
    with world.db.transaction():
        world.db.execute("SET LOCAL enable_seqscan = off")  # so it scans only where it must
        before = set(world.db.execute(scanned))
        erasure.sweep(world.db, world.settings, [1, 2])
        assert set(world.db.execute(scanned)) == before

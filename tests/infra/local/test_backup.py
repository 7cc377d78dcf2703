"""One installation, backed up while it serves. The tests carry on from it, in order."""

import stat

import pytest

from infra.errors import MatchdeckError
from infra.local import stack
from infra.local.backup import restore
from infra.settings import Settings
from infra.store import photos
from infra.store.leases import PHOTOS, leased
from infra.store.postgres import connect
from tests.support import schema
from tests.support.api import serve
from tests.support.commands import failure, run
from tests.support.life import live_fully
from tests.support.photos import fetch
from tests.support.servers import installation
from tests.support.world import World


def seen_by(api, person):
    """With a token and a photo URL that only the same signing key accepts."""
    (match,) = api.get("/matches", headers=person.headers).json()["matches"]
    messages = api.get(f"/matches/{match['match_id']}/messages", headers=person.headers).json()
    return messages, fetch(api, match["user"]["photos"][0]["url"]).raise_for_status().content


@pytest.fixture(scope="module")
def backed_up(tmp_path_factory):
    file = tmp_path_factory.mktemp("backups") / "monday"
    with installation(tmp_path_factory.mktemp("backed-up") / "home [1]") as running:
        idle = Settings(home=running.home)
        (running.home / "lake").mkdir()
        (running.home / "lake" / "history").write_text("monday")
        with connect(running) as db, serve(running, worker=False) as api:
            zelda, friend = live_fully(api, World(running, db))
            seen = seen_by(api, friend)
            assert run(idle, "backup", file).returncode == 0
            api.delete("/profile", headers=zelda.headers).raise_for_status()
            photos.delete_loose(db, photos.open_store(running))
        (running.home / "lake" / "history").write_text("tuesday")
        yield idle, file, friend, seen


def test_a_damaged_backup_changes_nothing(backed_up, tmp_path):
    idle, file, _, _ = backed_up
    whole = file.read_bytes()
    for damaged in (b"", whole[:-100], whole[:500] + b"oops" + whole[504:]):
        (tmp_path / "damaged").write_bytes(damaged)
        with pytest.raises(MatchdeckError, match="not a whole backup"):
            restore(idle, tmp_path / "damaged")
    assert (idle.home / "lake" / "history").read_text() == "tuesday"
    assert all(server.answers() for server in stack.embedded(idle).values())


@pytest.mark.parametrize("place", ["same", pytest.param("new", marks=pytest.mark.long)])
def test_everything_comes_back(backed_up, tmp_path, place):
    original, file, friend, seen = backed_up
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    idle = original if place == "same" else Settings(home=tmp_path / "home")
    urls = stack.up(original)
    try:
        assert run(idle, "restore", file).stdout.startswith("Restored.")
        running = stack.up(idle)
        with connect(running) as db, serve(running, worker=False) as api:
            assert seen_by(api, friend) == seen
            assert schema.described(db) == schema.documented(running)
    finally:
        stack.down(idle)
    assert (idle.home / "lake" / "history").read_text() == "monday"
    replaced = [path.read_text() for path in idle.home.glob("replaced-*/lake/history")]
    assert (replaced, running == urls) == ((["tuesday"], True) if place == "same" else ([], False))


def test_no_photo_is_deleted_during_a_backup(settings, world):
    world.insert("loose_photos", {"photo_id": "f00d"}, "photo_id")
    with leased(settings, [PHOTOS]):
        photos.delete_loose(world.db, photos.open_store(settings))
    assert world.value("SELECT count(*) FROM loose_photos") == 1


def test_someone_elses_postgres_is_left_to_its_own_tools(settings, tmp_path):
    assert "pg_dump" in failure(run(settings, "backup", tmp_path / "file"))

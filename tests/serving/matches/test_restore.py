"""Going back to a physical backup, after which Postgres reuses transaction ids and `seq`."""

import shutil
import subprocess
from contextlib import contextmanager

import pytest

from infra.local.postgres import Postgres
from infra.local.programs import SERVERS, install
from infra.store.cursor import advance, open_window
from infra.store.postgres import connect
from serving.core.paging import pack, unpack
from tests.support import servers
from tests.support.api import serve
from tests.support.chat import conversation, expect, listening
from tests.support.waiting import eventually
from tests.support.world import World


@pytest.fixture(scope="module")
def settings():
    with servers.installation() as settings:
        yield settings


@contextmanager
def later_lost(settings, folder):
    """What is done in the block is undone, by restoring a `pg_basebackup` from before it."""
    program, postgres = install(*SERVERS) / "bin" / "pg_basebackup", Postgres(settings.home)
    options = ["--checkpoint=fast", "--no-sync", "--pgdata", folder / "backup"]
    subprocess.run([program, "--dbname", settings.postgres_url, *options], check=True)
    yield
    postgres.stop()
    shutil.rmtree(postgres.folder / "data")
    shutil.move(folder / "backup", postgres.folder / "data")
    postgres.start()


def sync(side, since=None):
    query = {"since": since} if since else {}

    def ask():
        reply = side.api.get("/matches", params=query, headers=side.person.headers)
        return reply.is_success and reply.json()

    return eventually(ask, 30)


def changed_blocks(db, window):
    return [
        blocker for (blocker,) in db.execute(f"SELECT blocker FROM {window.rows_of('blocks')} b")
    ]


def test_only_those_who_saw_a_lost_past_must_resynchronise(settings, tmp_path):
    with serve(settings, worker=False) as api:
        with connect(settings) as db:
            world = World(settings, db)
            (ann, bob), (quiet, _) = conversation(api, world), conversation(api, world)
        bob.say("kept")
        with listening(api, ann.person) as socket:
            with later_lost(settings, tmp_path):
                lost = bob.say("lost")
                since, quiet_since = sync(ann)["since"], sync(quiet)["since"]
            expect(socket, "ready")
        released = pack(unpack(since, list)[:3])  # a token of 0.1.0
        assert sync(ann, released)["resync"]
        assert bob.say("in its place")["seq"] == lost["seq"]
        for _ in range(20):  # past the token's transaction id
            bob.say()

        changes = sync(ann, since)
        assert changes["resync"]
        assert [match["match_id"] for match in changes["matches"]] == [str(ann.match)]
        assert ann.texts()[:2] == ["kept", "in its place"]
        for side, token in ((ann, changes["since"]), (quiet, quiet_since)):
            reply = sync(side, token)
            assert (reply["resync"], reply["matches"]) == (False, [])


@pytest.mark.long
def test_the_change_cursor_does_not_advance_into_a_lost_past(settings, tmp_path):
    with later_lost(settings, tmp_path), connect(settings) as db:
        for _ in range(20):
            db.execute("SELECT pg_current_xact_id()")
        lost = open_window(db, "test")
    with connect(settings) as db:
        open_window(db, "test")
        advance(db, lost)
        db.execute("INSERT INTO blocks (blocker, blocked) VALUES (1, 0)")
        assert changed_blocks(db, open_window(db, "test")) == [1]

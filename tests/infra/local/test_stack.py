import os
import pwd
import shutil
import socket
import stat
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
import psycopg
import pytest
import redis

from infra.errors import MatchdeckError
from infra.local import stack
from infra.local.postgres import Postgres
from infra.local.programs import SERVERS, cache_folder, install
from infra.local.redis import Redis
from infra.local.server import STOP_SECONDS
from infra.settings import Settings
from infra.store.postgres import connect
from infra.store.redis import connect_redis
from tests.support.waiting import eventually

AWKWARD = Path("my dating app's state") / ("a long name, é " * 12).strip()


@pytest.fixture(scope="module")
def idle(tmp_path_factory):
    """An installation in a long path with spaces, under a folder that others cannot enter."""
    private = tmp_path_factory.mktemp("private")
    private.chmod(0o700)
    idle = Settings(home=private / AWKWARD)
    umask = os.umask(0o077)
    try:
        running = stack.up(idle)
    finally:
        os.umask(umask)
    with connect(running) as db, connect_redis(running) as cache:
        db.execute("CREATE TABLE notes AS SELECT 'kept' AS note")
        cache.set("note", "kept")
        cache.save()
    yield idle
    stack.down(idle)


def notes(running):
    with connect(running) as db, connect_redis(running) as cache:
        return db.execute("SELECT note FROM notes").fetchone()[0], cache.get("note").decode()


def test_data_and_urls_survive_down_and_up(idle):
    before = stack.up(idle)
    with connect_redis(before) as cache:
        cache.set("unsaved", 1)
    stack.down(idle)
    assert not any(server.answers() for server in stack.embedded(idle).values())
    assert stack.up(idle) == before
    assert notes(before) == ("kept", "kept")
    with connect_redis(before) as cache:
        assert cache.exists("unsaved")


def test_a_commit_survives_sigkill(idle):
    with connect(stack.up(idle)) as db:
        db.execute("CREATE TABLE last_words AS SELECT 7 AS n")
        for server in stack.embedded(idle).values():
            server.process().kill()  # and it stays a zombie, as under an init that reaps nothing
            eventually(lambda server=server: server.process() is None)
        running = stack.up(idle)
    with connect(running) as db:
        assert db.execute("SELECT n FROM last_words").fetchone() == (7,)
    assert notes(running) == ("kept", "kept")


def test_a_taken_port_is_left_to_its_owner(idle):
    stack.down(idle)
    with (
        socket.create_server(("127.0.0.1", Postgres(idle.home).port)),
        socket.create_server(("127.0.0.1", Redis(idle.home).port)),
    ):
        assert notes(stack.up(idle)) == ("kept", "kept")


def test_a_copy_of_a_home_runs_beside_the_original(idle, tmp_path):
    stack.down(idle)
    copy = Settings(home=shutil.copytree(idle.home, tmp_path / "copy"))
    original = stack.up(idle)
    for name in ("postgres", "redis"):
        shutil.copy(idle.home / name / "pid", copy.home / name)
    try:
        with connect(stack.up(copy)) as db:
            db.execute("UPDATE notes SET note = 'changed'")
        assert notes(stack.up(copy)) == ("changed", "kept")
    finally:
        stack.down(copy)
    assert notes(original) == ("kept", "kept")


def test_servers_want_a_password_and_listen_on_loopback_only(idle):
    running = stack.up(idle)
    with pytest.raises(psycopg.OperationalError, match="password authentication failed"):
        psycopg.connect(running.postgres_url, password="wrong")
    with pytest.raises(redis.AuthenticationError):
        redis.Redis("127.0.0.1", Redis(idle.home).port, retry=None).ping()
    listeners = [c.laddr for c in psutil.net_connections() if c.status == psutil.CONN_LISTEN]
    for server in stack.embedded(idle).values():
        assert [ip for ip, port in listeners if port == server.port] == ["127.0.0.1"]
        assert server.password not in " ".join(server.process().cmdline())
    assert stat.S_IMODE((idle.home / "secrets").stat().st_mode) == 0o700


def test_down_spares_a_stranger_with_the_old_pid(tmp_path):
    server = Redis(tmp_path)
    server.folder.mkdir()
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as stranger:
        (server.folder / "pid").write_text(f"{stranger.pid} -5 {server.folder.stat().st_ino}")
        stack.down(Settings(home=tmp_path))
        assert stranger.poll() is None


def test_someone_elses_postgres_is_not_migrated_unasked(settings, db):
    db.execute("DELETE FROM migrations WHERE name LIKE '0001%'")
    with pytest.raises(MatchdeckError, match="matchdeck migrate"):
        stack.up(settings)


AS_NOBODY = """
import encodings.idna, os, pwd, sys
from infra.local import stack
from infra.local.server import STOP_SECONDS
from infra.settings import Settings

idle = Settings(home=sys.argv[1])
nobody = pwd.getpwnam("nobody")
os.setgid(nobody.pw_gid)
os.setuid(nobody.pw_uid)
try:
    stack.start(idle)
    print([server.answers() for server in stack.embedded(idle).values()])
finally:
    stack.down(idle)
"""


@pytest.mark.skipif(os.geteuid() != 0, reason="every other test already runs as an ordinary user")
def test_an_ordinary_user_needs_no_root():
    install(*SERVERS)
    with tempfile.TemporaryDirectory() as folder:
        os.chown(folder, pwd.getpwnam("nobody").pw_uid, -1)
        command = [sys.executable, "-c", AS_NOBODY, Path(folder) / AWKWARD]
        environment = os.environ | {"XDG_CACHE_HOME": str(cache_folder().parent)}
        assert subprocess.check_output(command, env=environment, text=True) == "[True, True]\n"


def test_libpq_variables_meant_for_another_server_do_no_harm(idle, monkeypatch):
    for name in ("PGSSLMODE", "PGGSSENCMODE", "PGCHANNELBINDING"):
        monkeypatch.setenv(name, "require")
    assert notes(stack.up(idle)) == ("kept", "kept")


def test_up_says_at_once_that_postgres_has_too_many_clients(idle):
    running = stack.up(idle)
    with ExitStack() as clients:
        with suppress(MatchdeckError):
            while True:
                clients.enter_context(connect(running))
        with pytest.raises(MatchdeckError, match="too many clients"):
            stack.up(idle)
        stack.down(idle)
        clients.pop_all()
    assert notes(stack.up(idle)) == ("kept", "kept")


def test_redis_stops_though_it_cannot_save(tmp_path):
    server = Redis(tmp_path)
    server.start()
    (server.folder / "dump.rdb").mkdir()  # as good as a full disk
    began = time.monotonic()
    server.stop()
    assert time.monotonic() - began < STOP_SECONDS
    assert "Error trying to save" in server.log.read_text()


WITH_NO_NETWORK = """
import fcntl, pathlib, socket, struct, sys
import psutil, redis
from infra.local.redis import Redis

SET_FLAGS, UP = 0x8914, 1
fcntl.ioctl(socket.socket(), SET_FLAGS, struct.pack("16sH22x", b"lo", UP))
for name in sys.argv[2:]:
    server = Redis(pathlib.Path(sys.argv[1], name))
    try:
        server.start()
        (address,) = (c.laddr for c in psutil.net_connections() if c.status == "LISTEN")
        redis.Redis(*address, retry=None).ping()
    except redis.AuthenticationError:
        print(address.ip)
    finally:
        server.stop()
"""


@pytest.mark.skipif(os.geteuid() != 0, reason="it takes root to make a network namespace")
def test_no_path_starts_redis_unconfigured(tmp_path):
    """In a network namespace of its own, where a Redis that is open to all harms nobody."""
    install(*SERVERS)
    names = ["app [copy]", "*?", 'a\\b "c" #d\n{e,f}', "--port 1"]
    command = ["unshare", "--net", sys.executable, "-c", WITH_NO_NETWORK, tmp_path, *names]
    assert subprocess.check_output(command, text=True).split() == ["127.0.0.1"] * len(names)

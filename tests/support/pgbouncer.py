"""PgBouncer in transaction mode, in front of a test's database."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from infra.local.server import free_port
from tests.support.waiting import eventually

CONFIGURATION = """
[databases]
* = host=127.0.0.1 port={url.port} user={url.username} password={url.password}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
"""


@contextmanager
def through_pgbouncer(settings):
    """Yields settings that reach the same database through it."""
    if not (program := shutil.which("pgbouncer")):
        pytest.skip("pgbouncer is not on PATH")
    url, port = urlsplit(settings.postgres_url), free_port()
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "pgbouncer.ini")
        file.write_text(CONFIGURATION.format(url=url, port=port))
        as_user = ["--user=nobody"] if os.geteuid() == 0 else []  # it refuses to run as root
        with subprocess.Popen([program, *as_user, "--quiet", file]) as process:
            try:
                eventually(lambda: _listens(port))
                bounced = url._replace(netloc=f"{url.username}@127.0.0.1:{port}").geturl()
                yield settings.model_copy(
                    update={"postgres_url": bounced, "postgres_prepare": False}
                )
            finally:
                process.kill()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0

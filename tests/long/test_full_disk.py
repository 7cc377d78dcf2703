import os
import subprocess
import sys

import pytest

from infra.local.server import STOP_SECONDS

pytestmark = [pytest.mark.long, pytest.mark.skipif(os.geteuid() != 0, reason="it mounts a disk")]

ON_A_SMALL_DISK = """
import contextlib, pathlib, subprocess, sys, time
from infra.local import stack
from infra.settings import Settings
from infra.store.postgres import connect
from infra.store.redis import connect_redis

disk = pathlib.Path(sys.argv[1])
subprocess.run(["mount", "-t", "tmpfs", "-o", "size=150m", "tmpfs", disk], check=True)
idle = Settings(home=disk / "home")
try:
    running = stack.up(idle)
    with connect(running) as db, connect_redis(running) as redis:
        db.execute("CREATE TABLE notes AS SELECT generate_series(1, 100000)")
        redis.set("unsaved", bytes(2**20))
    with contextlib.suppress(OSError):
        (disk / "ballast").write_bytes(bytes(150 * 2**20))

    began = time.monotonic()
    stack.down(idle)
    print(time.monotonic() - began, sum(bool(s.process()) for s in stack.embedded(idle).values()))

    (disk / "ballast").unlink()
    with connect(stack.up(idle)) as db:
        print(*db.execute("SELECT count(*) FROM notes").fetchone())
finally:
    stack.down(idle)
"""


def test_down_stops_both_servers_on_a_full_disk_and_loses_nothing(tmp_path):
    command = ["unshare", "--mount", sys.executable, "-c", ON_A_SMALL_DISK, tmp_path]
    seconds, running, notes = map(float, subprocess.check_output(command).split())
    assert (running, notes) == (0, 100_000)
    assert seconds < STOP_SECONDS

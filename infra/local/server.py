"""What the embedded servers share: a folder, a loopback port, and a process that outlives us."""

import socket
import subprocess
import time
from abc import ABC, abstractmethod
from contextlib import suppress
from pathlib import Path
from signal import Signals

import psutil

from infra.errors import MatchdeckError
from infra.local.files import private_folder, secret


def free_port(preferred: int = 0) -> int:
    """The preferred port if nothing listens on it, or else any free one."""
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind(("127.0.0.1", preferred))
        except OSError:
            probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def _started(process: psutil.Process) -> float:
    """Seconds after boot, which no change of the clock moves."""
    return process.create_time() - psutil.boot_time()


class Server(ABC):
    name: str
    stop_signal: Signals

    def __init__(self, home: Path) -> None:
        self.home = home
        self.folder = home / self.name

    @property
    @abstractmethod
    def url(self) -> str: ...

    @abstractmethod
    def answers(self) -> bool: ...

    @abstractmethod
    def launch(self) -> subprocess.Popen[bytes]:
        """Start the server on `self.port`, with `self.spawn`."""

    @property
    def password(self) -> str:
        return secret(self.home, self.name)

    @property
    def port(self) -> int:
        path = self.folder / "port"
        return int(path.read_text()) if path.exists() else 0

    @property
    def log(self) -> Path:
        return self.folder / "log"

    def process(self) -> psutil.Process | None:
        """The running server. Its start time tells it from a stranger with a reused pid."""
        with suppress(OSError, ValueError, psutil.Error):
            pid, started = (self.folder / "pid").read_text().split()
            process = psutil.Process(int(pid))
            is_ours = abs(_started(process) - float(started)) < 1
            if is_ours and process.status() != psutil.STATUS_ZOMBIE:
                return process
        return None

    def start(self) -> None:
        """Start it unless it runs, on its last port if that is free, and wait until it answers."""
        if self.process() is None:
            private_folder(private_folder(self.home) / self.name)
            (self.folder / "port").write_text(str(free_port(self.port)))
            process = psutil.Process(self.launch().pid)
            (self.folder / "pid").write_text(f"{process.pid} {_started(process)}")
        deadline = time.monotonic() + 300  # recovery after a crash can take minutes
        while not self.answers():
            if self.process() is None or time.monotonic() > deadline:
                raise MatchdeckError(f"The embedded {self.name} did not start. See {self.log}.")
            time.sleep(0.02)

    def stop(self) -> None:
        if process := self.process():
            process.send_signal(self.stop_signal)
            while self.process():
                time.sleep(0.02)

    def spawn(
        self, command: list[str | Path], cwd: Path, user: tuple[int, int] | None = None, **env: str
    ) -> subprocess.Popen[bytes]:
        """Run a command in a session of its own, so that Ctrl-C on ours does not reach it."""
        uid, gid = user or (None, None)
        with self.log.open("ab") as log:
            return subprocess.Popen(
                command,
                cwd=cwd,
                env={"PATH": "/usr/bin:/bin", "LC_ALL": "C", **env},
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                start_new_session=True,
                user=uid,
                group=gid,
                extra_groups=[] if user else None,
            )

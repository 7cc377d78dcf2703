"""What the embedded servers share: a folder, a loopback port, and a process that outlives us."""

import socket
import subprocess
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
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
        return int(path.read_text() or 0) if path.exists() else 0

    @property
    def log(self) -> Path:
        return self.folder / "log"

    def process(self) -> psutil.Process | None:
        """The running server.

        Its start time tells it from a stranger with a reused pid, and its folder's inode from
        the server of the home that this one was copied from.
        """
        with suppress(OSError, ValueError, psutil.Error):
            pid, started, inode = (self.folder / "pid").read_text().split()
            process = psutil.Process(int(pid))
            is_same = abs(_started(process) - float(started)) < 1
            is_ours = int(inode) == self.folder.stat().st_ino
            if is_same and is_ours and process.status() != psutil.STATUS_ZOMBIE:
                return process
        return None

    def start(self) -> None:
        """Start it unless it runs, and wait until it answers.

        A launch can lose its port to someone else, or find the children of a killed server
        still on their way out, so it gets a few tries.
        """
        for pause in (0, 0.2, 1, 3):
            time.sleep(pause)
            if self.process() is None:
                self._launch_on_free_port()
            self._wait(lambda: self.answers() or self.process() is None, "start")
            if self.process():
                return
        raise MatchdeckError(f"The embedded {self.name} did not start. See {self.log}.")

    def stop(self) -> None:
        if process := self.process():
            process.send_signal(self.stop_signal)
            self._wait(lambda: self.process() is None, "stop")

    def _launch_on_free_port(self) -> None:
        """The last port if it is free, so that the URL lasts."""
        private_folder(private_folder(self.home) / self.name)
        (self.folder / "port").write_text(str(free_port(self.port)))
        process = psutil.Process(self.launch().pid)
        identity = f"{process.pid} {_started(process)} {self.folder.stat().st_ino}"
        (self.folder / "pid").write_text(identity)

    def _wait(self, is_done: Callable[[], bool], action: str) -> None:
        deadline = time.monotonic() + 300  # recovery after a crash can take minutes
        while not is_done():
            if time.monotonic() > deadline:
                raise MatchdeckError(
                    f"The embedded {self.name} is slow to {action}. See {self.log}."
                )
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

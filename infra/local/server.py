"""What the embedded servers share: a folder, a loopback port, and a process that outlives us."""

import os
import shutil
import socket
import subprocess
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from signal import Signals

import psutil

from infra.errors import MatchdeckError
from infra.local.files import locked, private_folder, secret
from infra.local.programs import SERVERS, install

SILENT_SECONDS = 20
START_SECONDS = 300  # recovery after a crash can take minutes
STOP_SECONDS = 30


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
    abort_signal: Signals  # for one that is slow to stop
    packages: tuple[str, ...] = SERVERS

    def __init__(self, home: Path) -> None:
        self.home = home
        self.folder = home / self.name

    @property
    @abstractmethod
    def url(self) -> str: ...

    @abstractmethod
    def answers(self) -> bool:
        """False while waiting may help. If it turns us away, this raises its `refusal`."""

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
            with self._locked():  # but not while waiting, so that `stop` always gets its turn
                if self.process() is None:
                    self._launch_on_free_port()
            self._wait_for_answer()
            if self.process():
                return
            if not (self.folder / "pid").exists():
                raise MatchdeckError(f"The embedded {self.name} was stopped while it started.")
        raise MatchdeckError(f"The embedded {self.name} did not start. {self.where_to_look()}")

    def stop(self) -> None:
        if not self.folder.exists():
            return
        with self._locked():
            for signal in (self.stop_signal, self.abort_signal, Signals.SIGKILL):
                if process := self.process():
                    with suppress(psutil.NoSuchProcess):
                        process.send_signal(signal)
                    _wait(lambda: self.process() is None, STOP_SECONDS)
            if self.process():
                raise MatchdeckError(f"The embedded {self.name} does not stop. See {self.log}.")
            (self.folder / "pid").unlink(missing_ok=True)

    def refusal(self, error: Exception) -> MatchdeckError:
        cause = str(error).splitlines()[0].rpartition("FATAL:")[2].strip()
        return MatchdeckError(
            f"The embedded {self.name} runs, but refuses us ({cause})."
            " If it has too many clients, close some, or run `matchdeck down`."
        )

    def where_to_look(self) -> str:
        is_full = shutil.disk_usage(self.folder).free < 64 * 2**20  # and so the log says nothing
        return f"Free some space in {self.home}." if is_full else f"See {self.log}."

    def program(self, name: str) -> Path:
        return install(*self.packages) / "bin" / name

    def spawn(
        self,
        command: list[str | Path],
        cwd: Path,
        user: tuple[int, int] | None = None,
        stdin: str = "",
        **env: str,
    ) -> subprocess.Popen[bytes]:
        """Run a command in a session of its own, so that Ctrl-C on ours does not reach it.

        Its few lines of input are written first, so that it cannot start without them.
        """
        uid, gid = user or (None, None)
        reader, writer = os.pipe()
        with os.fdopen(writer, "w") as lines:
            lines.write(stdin)
        with os.fdopen(reader) as lines, self.log.open("ab") as log:
            return subprocess.Popen(
                command,
                cwd=cwd,
                env={"PATH": "/usr/bin:/bin", "LC_ALL": "C", **env},
                stdin=lines,
                stdout=log,
                stderr=log,
                start_new_session=True,
                user=uid,
                group=gid,
                extra_groups=[] if user else None,
            )

    def _locked(self) -> AbstractContextManager[None]:
        return locked(private_folder(self.home) / "stack.lock")

    def _launch_on_free_port(self) -> None:
        """The last port if it is free, so that the URL lasts."""
        private_folder(self.folder)
        (self.folder / "port").write_text(str(free_port(self.port)))
        process = psutil.Process(self.launch().pid)
        identity = f"{process.pid} {_started(process)} {self.folder.stat().st_ino}"
        try:
            (self.folder / "pid").write_text(identity)
        except OSError:  # nothing could find it again
            process.send_signal(self.abort_signal)
            raise

    def _wait_for_answer(self) -> None:
        def is_settled() -> bool:
            return self.process() is None or self.answers()

        if not _wait(is_settled, SILENT_SECONDS):
            print(f"Waiting for the embedded {self.name}. See {self.log}.", file=sys.stderr)
            if not _wait(is_settled, START_SECONDS):
                raise MatchdeckError(f"The embedded {self.name} is slow to start. See {self.log}.")


def _wait(is_done: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not is_done():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True

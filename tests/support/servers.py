"""A throwaway installation, and real servers on it as child processes."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self

import httpx
import psutil

from infra.local import stack
from infra.local.server import Server, free_port
from infra.settings import PREFIX, Settings, as_text
from tests.support.waiting import eventually


@contextmanager
def installation(home: Path | None = None, **overrides: Any) -> Iterator[Settings]:
    """Embedded stores, never those of the environment. Give a `home` to keep their data."""
    with tempfile.TemporaryDirectory(prefix="matchdeck-") as temporary:
        stores = {"postgres_url": "", "redis_url": "", "redis_cluster": False}
        idle = Settings(**{"home": home or Path(temporary), **stores, **overrides})
        try:
            yield stack.up(idle)
        finally:
            stack.down(idle)


def environment(settings: Settings) -> dict[str, str]:
    """The environment in which a child process has these settings."""
    values = settings.model_dump(mode="json", exclude_defaults=True)
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(PREFIX)}
    return inherited | {f"{PREFIX}{name}".upper(): as_text(value) for name, value in values.items()}


def kill(server: Server) -> None:
    """SIGKILL a store and all of its children."""
    leader = server.process()
    assert leader, f"{server.name} is not running"
    for process in (leader, *leader.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            process.kill()
    eventually(lambda: server.process() is None, 60)


class Service:
    """`python -m MODULE ARGUMENTS --port N`, which keeps its port when it is started again."""

    def __init__(self, settings: Settings, module: str, *arguments: str) -> None:
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = settings.home / f"service-{self.port}.log"
        self._command = [sys.executable, "-m", module, *arguments, "--port", str(self.port)]
        self.environment = environment(settings)

    def start(self) -> None:
        """Returns once it answers on /healthz."""
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                self._command, env=self.environment, stdout=log, stderr=log
            )
        with httpx.Client(verify=False, trust_env=False) as client:
            while self.process.poll() is None:
                with suppress(httpx.TransportError):
                    client.get(f"{self.url}/healthz")
                    return
                time.sleep(0.05)
        raise RuntimeError(f"{self._command} did not start:\n{self.log.read_text()[-2000:]}")

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def stop(self) -> None:
        self.process.terminate()
        self.process.wait()

    def client(self, **options: Any) -> httpx.Client:
        """Its paths are relative to /api/v1."""
        return httpx.Client(base_url=f"{self.url}/api/v1", timeout=60, trust_env=False, **options)

    def metric(self, name: str) -> float:
        """The sum of a metric's samples, over all labels."""
        lines = httpx.get(f"{self.url}/metrics", trust_env=False).text.splitlines()
        samples = (line for line in lines if line.startswith((f"{name} ", f"{name}{{")))
        return sum(float(sample.rpartition(" ")[2]) for sample in samples)

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()


def api(settings: Settings, *arguments: str) -> Service:
    return Service(settings, "matchdeck", "serve", *arguments)


def worker(settings: Settings) -> Service:
    return Service(settings, "matchdeck", "worker")

"""A local Airflow with our DAGs.

`airflow standalone` will not do: its log servers listen on every interface, it leaves its password
readable by all, and its children outlive it.
"""

import json
import os
import shlex
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

import httpx
import psutil

from infra.errors import MatchdeckError
from infra.local.files import locked, private_folder, secret

DAGS = Path(__file__).parents[2] / "dags"
COMPONENTS = (("api-server",), ("dag-processor",), ("scheduler", "--skip-serve-logs"))


class Airflow:
    user = "admin"

    def __init__(self, home: Path, port: int) -> None:
        if find_spec("airflow") is None:
            raise ModuleNotFoundError(name="airflow")
        self.home = home
        self.folder = private_folder(private_folder(home) / "airflow")
        self.log = self.folder / "log"
        self.port = port
        self.url = f"http://127.0.0.1:{port}"
        self.password = secret(home, "airflow")
        self.password_file = home / "secrets" / "airflow"
        self._components: list[subprocess.Popen[bytes]] = []

    def environment(self) -> dict[str, str]:
        """Ours, for the jobs' settings, less whatever points at another Airflow."""
        config = {
            "api.host": "127.0.0.1",
            "api.port": self.port,
            "api.base_url": self.url,
            "api_auth.jwt_secret": secret(self.home, "airflow-jwt"),
            "core.dags_folder": DAGS,
            "core.dags_are_paused_at_creation": False,
            "core.load_examples": False,
            "core.parallelism": 1,  # one Spark already takes every core
            "core.simple_auth_manager_passwords_file": self.folder / "passwords.json",
            "dag_processor.min_file_process_interval": 300,
            "dag_processor.parsing_processes": 1,
            "workers.execution_api_timeout": 60,  # Spark can leave Airflow little of the machine
        }
        return {
            **{key: value for key, value in os.environ.items() if not key.startswith("AIRFLOW__")},
            **{f"AIRFLOW__{k.upper().replace('.', '__')}": str(v) for k, v in config.items()},
            "AIRFLOW_HOME": str(self.folder),
            "MATCHDECK_HOME": str(self.home),
            "MATCHDECK_COMMAND": shlex.join([sys.executable, "-m", "matchdeck"]),
        }

    def migrate(self) -> None:
        if self._spawn("db", "migrate").wait():
            raise MatchdeckError(f"Cannot prepare Airflow's database. See {self.log}.")

    @contextmanager
    def running(self) -> Iterator[None]:
        """Up and healthy inside the block. After it, no process of Airflow or its tasks is left."""
        busy = "This home's Airflow is already running. Use that one, or stop it first."
        with locked(self.folder / "lock", busy=busy):
            (self.folder / "passwords.json").write_text(json.dumps({self.user: self.password}))
            self.migrate()
            try:
                self._components.extend(self._spawn(*component) for component in COMPONENTS)
                deadline = time.monotonic() + 600
                while not self._is_healthy():
                    if time.monotonic() > deadline:
                        raise MatchdeckError(f"Airflow did not become healthy. See {self.log}.")
                    self.watch(0.5)
                yield
            finally:
                self._stop()

    def watch(self, seconds: float) -> None:
        """Pause, then fail if a component has died."""
        time.sleep(seconds)
        if any(component.poll() is not None for component in self._components):
            raise MatchdeckError(f"Airflow has stopped. See {self.log}.")

    def _is_healthy(self) -> bool:
        with suppress(httpx.HTTPError, ValueError, KeyError):
            health = httpx.get(f"{self.url}/api/v2/monitor/health", trust_env=False).json()
            return all(
                health[part]["status"] == "healthy" for part in ("scheduler", "dag_processor")
            )
        return False

    def _spawn(self, *arguments: str) -> subprocess.Popen[bytes]:
        """In a session of its own: a component that Ctrl-C reached first would orphan its tasks."""
        with self.log.open("ab") as log:
            return subprocess.Popen(
                [sys.executable, "-m", "airflow", *arguments],
                env=self.environment(),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def _stop(self) -> None:
        roots = [psutil.Process(each.pid) for each in self._components if each.poll() is None]
        left = [process for root in roots for process in (root, *root.children(recursive=True))]
        for end in (psutil.Process.terminate, psutil.Process.kill):
            for process in left:
                with suppress(psutil.NoSuchProcess):
                    end(process)
            _, left = psutil.wait_procs(left, timeout=10)

"""The code of the last release, taken from git and run in child processes."""

import io
import subprocess
import sys
import tarfile
from pathlib import Path

from infra.local.programs import cached
from infra.settings import Settings
from tests.support import servers

COMMIT = "7fa98d1"


def source() -> Path:
    """Its whole tree, with its tests and benchmarks. It runs on today's libraries."""

    def unpack(folder: Path) -> None:
        archive = subprocess.check_output(["git", "archive", COMMIT], cwd=Path(__file__).parents[2])
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(folder, filter="data")

    return cached(f"release-{COMMIT}", unpack)


def environment(settings: Settings) -> dict[str, str]:
    """The environment in which a child process has these settings and imports the release."""
    return servers.environment(settings) | {"PYTHONPATH": str(source()), "PYTHONSAFEPATH": "1"}


def python(settings: Settings, *arguments: str | Path) -> str:
    """Run Python on the release's code, and return what it printed."""
    command = [sys.executable, *arguments]
    return subprocess.check_output(command, env=environment(settings), text=True)


def matchdeck(settings: Settings, *arguments: str | Path) -> str:
    """Run one of its commands. Its database has to be one that it migrated itself."""
    return python(settings, "-m", "matchdeck", *arguments)


def api(settings: Settings, *arguments: str) -> servers.Service:
    service = servers.api(settings, *arguments)
    service.environment = environment(settings)
    return service

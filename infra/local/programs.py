"""Installing programs from conda-forge, once per user."""

import asyncio
import hashlib
import os
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path

import platformdirs

from infra.errors import MatchdeckError
from infra.local.files import locked

SERVERS = ("postgresql 18.*", "redis-server 8.*")


def cache_folder() -> Path:
    """Root's is outside its home, since the user that Postgres runs as must be able to read it."""
    if os.geteuid() != 0:
        return platformdirs.user_cache_path("matchdeck", ensure_exists=True)
    folder = platformdirs.site_cache_path("matchdeck", ensure_exists=True)
    folder.chmod(0o755)
    return folder


def cached(name: str, build: Callable[[Path], None]) -> Path:
    """A folder in the cache that `build` makes once. An interrupted build starts afresh."""
    folder = cache_folder() / name
    done = folder / ".complete"
    if not done.exists():
        with locked(folder.with_name(f"{name}.lock")):
            if not done.exists():
                shutil.rmtree(folder, ignore_errors=True)
                build(folder)
                done.touch()
    return folder


def install(*specs: str) -> Path:
    """The prefix of an environment that holds these packages."""
    digest = hashlib.sha256(" ".join(specs).encode()).hexdigest()[:8]
    return cached(f"{specs[0].split()[0]}-{digest}", partial(_install, specs))


def _install(specs: tuple[str, ...], prefix: Path) -> None:
    import rattler

    async def solve_and_install() -> None:
        machine = rattler.VirtualPackage.detect()
        records = await rattler.solve(["conda-forge"], specs, virtual_packages=machine)
        await rattler.install(records, prefix, show_progress=False)

    umask = os.umask(0o022)
    try:
        asyncio.run(solve_and_install())
    except Exception as error:  # rattler's errors share no base class
        raise MatchdeckError(
            f"Cannot install {', '.join(specs)} from conda-forge ({str(error).splitlines()[0]})."
            " Check the network, then try again."
        ) from error
    finally:
        os.umask(umask)

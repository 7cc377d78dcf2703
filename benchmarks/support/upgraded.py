"""One installation twice: as the release left it, and as a copy that today's code has upgraded."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from infra.local import stack
from infra.settings import Settings
from tests.support import release, servers


def prepare(
    folder: Path, fill: Callable[[Settings], None], upgrade: Callable[[Settings], None]
) -> tuple[Path, Path]:
    """The two homes, which are made once and kept. `fill` works with the release's code."""
    old, new = folder.resolve() / "release", folder.resolve() / "today"
    if not (old / "ready").exists():
        shutil.rmtree(old, ignore_errors=True)
        with released(old) as settings:
            release.matchdeck(settings, "migrate")
            fill(settings)
        (old / "ready").touch()
    if not (new / "upgraded").exists():
        shutil.rmtree(new, ignore_errors=True)
        shutil.copytree(old, new)
        with servers.installation(new) as settings:
            upgrade(settings)
        (new / "upgraded").touch()
    return old, new


@contextmanager
def released(home: Path) -> Iterator[Settings]:
    """Its stores run, and are not migrated."""
    idle = Settings(home=home, postgres_url="", redis_url="", redis_cluster=False)
    try:
        yield stack.start(idle)
    finally:
        stack.down(idle)

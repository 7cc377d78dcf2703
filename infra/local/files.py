"""Private files under the home folder."""

import fcntl
import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from infra.errors import MatchdeckError


def private_folder(path: Path) -> Path:
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path


def secret(home: Path, name: str) -> str:
    """A random secret of this installation, made on first use."""
    path = private_folder(private_folder(home) / "secrets") / name
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
            draft.write(secrets.token_hex(32))
            draft.flush()
            os.fsync(draft.fileno())
            with suppress(FileExistsError):  # another process was first; use theirs
                os.link(draft.name, path)
    return path.read_text()


@contextmanager
def locked(path: Path, busy: str = "") -> Iterator[None]:
    """Hold a lock that other processes respect, and that dies with this one.

    If it is taken, wait; or fail with the message `busy`, if there is one.
    """
    with path.open("w") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | (fcntl.LOCK_NB if busy else 0))
        except BlockingIOError:
            raise MatchdeckError(busy) from None
        yield

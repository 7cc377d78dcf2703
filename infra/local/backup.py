"""Backing up a running embedded stack to one zip file, and restoring it from one.

The file holds what cannot be rebuilt: a dump of Postgres, and the home's photos, lake and keys.
"""

import os
import shutil
import subprocess
import tempfile
import time
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import IO

from infra.errors import MatchdeckError
from infra.local import stack
from infra.local.files import locked, private_folder
from infra.local.postgres import Postgres
from infra.schema.migrate import migrate
from infra.settings import Settings
from infra.store.leases import LAKE, PHOTOS, leased
from infra.store.postgres import connect

DUMP = "postgres.dump"
FOLDERS = ("photos", "lake", "secrets")
PASSWORDS = ("secrets/postgres", "secrets/redis")  # they stay with a home, so that its URLs last


def backup(settings: Settings, file: Path) -> None:
    """Write the file, whole or not at all. The API goes on; jobs wait, and are waited for."""
    _check_is_embedded(settings)
    postgres = Postgres(settings.home)
    if not postgres.data.exists():
        raise MatchdeckError(f"There is nothing to back up in {settings.home}.")
    if any(file.resolve().is_relative_to(settings.home / folder) for folder in FOLDERS):
        raise MatchdeckError("A backup cannot hold itself. Name a file in another folder.")
    running = stack.start(settings)  # and not `up`: a backup comes before an upgrade's migrations
    with (
        _replacing(file) as draft,
        zipfile.ZipFile(draft, "w", strict_timestamps=False) as archive,
        leased(running, [LAKE, PHOTOS]),  # no file changes or goes, so all agree with the dump
        connect(running) as db,
    ):
        with db.transaction(), archive.open(DUMP, "w", force_zip64=True) as dump:
            ((snapshot,),) = db.execute("SELECT pg_export_snapshot()")
            moment = time.time()
            options = "--format=custom", "--compress=zstd", f"--snapshot={snapshot}"
            with _tool(postgres, "pg_dump", *options) as output:
                shutil.copyfileobj(output, dump)
        for path in _files(settings.home, made_by=moment):
            archive.write(path, path.relative_to(settings.home))


def restore(settings: Settings, file: Path) -> Path | None:
    """Put the backup in the home's place. Returns the folder that now holds what was there.

    It is built in a home of its own, so a bad file changes nothing. That also makes it a new
    Postgres cluster, by which cursors and clients notice that they have to start afresh.
    """
    _check_is_embedded(settings)
    home = private_folder(settings.home)
    draft = Settings(home=home / "restoring", postgres_url="", redis_url="")
    with locked(home / "restore.lock", busy="Another restore is running."):
        _discard(draft)
        try:
            _unpack(file, draft.home)
            for name in PASSWORDS:
                with suppress(FileNotFoundError):  # a new home has none yet
                    shutil.copy(home / name, private_folder(draft.home / "secrets"))
            _load(draft)
            replaced = home / f"replaced-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}"
            stack.down(settings)
            _swap(home, draft.home, replaced)
        finally:
            _discard(draft)
    stack.up(settings)
    return replaced if replaced.exists() else None


def _check_is_embedded(settings: Settings) -> None:
    if settings.postgres_url:
        raise MatchdeckError(
            "This is for the embedded Postgres. For your own, use pg_dump and pg_restore."
        )


@contextmanager
def _replacing(file: Path) -> Iterator[IO[bytes]]:
    """A file that only its owner can read, and that takes this name once it is on disk."""
    with tempfile.TemporaryDirectory(dir=file.parent, prefix=".backup-") as folder:
        path = Path(folder) / file.name
        path.touch(mode=0o600)
        with path.open("wb") as draft:
            yield draft
            draft.flush()
            os.fsync(draft.fileno())
        path.replace(file)


def _files(home: Path, made_by: float) -> Iterator[Path]:
    """A photo that was stored later is unknown to the dump, and nothing would ever delete it."""
    for folder in FOLDERS:
        for path in (home / folder).rglob("*"):
            with suppress(FileNotFoundError):  # the draft of a photo that is being stored
                is_later = not path.is_dir() and path.stat().st_mtime > made_by
                if not is_later and path.relative_to(home).as_posix() not in PASSWORDS:
                    yield path


@contextmanager
def _tool(postgres: Postgres, program: str, *arguments: str | Path) -> Iterator[IO[bytes]]:
    """Run one of Postgres's clients on its database, and give its output."""
    url = postgres.url.replace(f":{postgres.password}@", "@")  # others can read a command line
    command = [postgres.program(program), f"--dbname={url}", *arguments]
    with subprocess.Popen(
        command,
        env={"PGPASSWORD": postgres.password},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as process:
        assert process.stdout and process.stderr
        yield process.stdout
        cause = process.stderr.read().decode(errors="replace").partition("\n")[0]
    if process.returncode:
        raise MatchdeckError(f"{program} failed, and nothing was changed ({cause}).")


def _unpack(file: Path, folder: Path) -> None:
    try:
        with zipfile.ZipFile(file) as archive:
            archive.getinfo(DUMP)
            for entry in archive.infolist():
                path = archive.extract(entry, private_folder(folder))
                written = time.mktime((*entry.date_time, 0, 0, -1))  # Delta dates commits by it
                os.utime(path, (written, written))
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError):
        raise MatchdeckError(f"{file} is not a whole backup. Nothing was changed.") from None


def _load(draft: Settings) -> None:
    postgres = Postgres(draft.home)
    postgres.start()
    options = "--exit-on-error", "--no-owner", "--no-privileges", f"--jobs={os.cpu_count() or 1}"
    with _tool(postgres, "pg_restore", *options, draft.home / DUMP):
        pass
    with connect(draft.model_copy(update={"postgres_url": postgres.url})) as db:
        migrate(db)
        db.execute("VACUUM ANALYZE")
    postgres.stop()


def _swap(home: Path, new: Path, old: Path) -> None:
    """Under the stack's lock, so that no command starts a server on half of each."""
    with locked(home / "stack.lock"):
        if Postgres(home).process():
            raise MatchdeckError("Another command started the stack. Run this one again.")
        _move(home, old)
        _move(new, home)


def _move(source: Path, target: Path) -> None:
    """The folders themselves stay, since they may be links or mounts."""
    for pattern in ("postgres/data", "redis/dump.rdb", *(f"{folder}/*" for folder in FOLDERS)):
        for path in list(source.glob(pattern)):
            shutil.move(path, private_folder(private_folder(target) / path.parent.name))


def _discard(draft: Settings) -> None:
    stack.down(draft)
    shutil.rmtree(draft.home, ignore_errors=True)

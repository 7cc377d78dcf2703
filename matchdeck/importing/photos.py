"""Photos, each made safe to show exactly as an upload is."""

import hashlib
import os
import secrets
import unicodedata
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

import obstore
import pyarrow as pa
import pyarrow.compute as pc

from infra.errors import MatchdeckError
from infra.store.photos import STORE_FAILURES, PhotoStore, file_of, open_store
from infra.store.postgres import load_queries
from matchdeck.importing.albums import Album, Photo
from matchdeck.importing.kind import ERASED, Kind, Tally, Values
from matchdeck.importing.reading.columns import SUBJECT, optional, whole_number
from matchdeck.importing.reading.rows import Column, Rows
from matchdeck.importing.writing.target import Target
from serving.core.problems import Problem
from serving.machines import check_photo_folder
from serving.photos import images

SQL = load_queries(__file__, "photos.sql")
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _paths(rows: Rows, name: str) -> pa.Array:
    return rows.parse(name, partial(_inside, rows.source.folder), pa.string())


def _inside(folder: Path, cell: str) -> str:
    """Members may have chosen these names, so neither `..` nor a link may lead anywhere else."""
    with _reading():
        # macOS writes an accent in a file's name apart from its letter, and others do not.
        names = [cell, *(unicodedata.normalize(form, cell) for form in ("NFC", "NFD"))]
        paths = [folder / name.replace("\\", "/") for name in names]
        path = Path(os.path.realpath(next(filter(os.path.lexists, paths), paths[0])))
        if not path.is_relative_to(folder):
            raise ValueError("leads out of the file's own folder")
        if not path.is_file():
            raise ValueError("names no file")
    return str(path)


def _derive(_: Target, rows: Rows, values: Values) -> Values:
    paths = pc.if_else(pa.array(rows.good), values["path"], None)
    with ThreadPoolExecutor(CORES) as threads:
        return {"digest": rows.parse("path", _digest, pa.string(), paths, threads.map)}


def _digest(path: str) -> str:
    with _reading():
        images.check(content := _content(path))
    return hashlib.sha256(content).hexdigest()[:32]


def _content(path: str) -> bytes:
    with Path(path).open("rb") as file:
        return file.read(images.MAX_BYTES + 1)


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ValueError(f"cannot be read: {error.strerror}") from None
    except images.PhotoTooLarge:
        raise ValueError("is too large a photo") from None
    except Problem:
        raise ValueError("is not a whole image of a type that we take") from None


def _render(target: Target, photos: pa.Table) -> pa.Table:
    """Store the files of those that will be added. They are loose until `_write` shows them."""
    check_photo_folder(target.db, target.settings)
    rows = [row | {"photo_id": secrets.token_hex(16)} for row in photos.to_pylist()]
    shown = {photo_id for album, _ in _albums(target, rows) for photo_id in album.shown}
    new = {row["photo_id"]: row["path"] for row in rows if row["photo_id"] in shown}
    target.execute(SQL["begin_uploads"], photo_ids=list(new))
    with ThreadPoolExecutor(CORES) as threads:
        list(threads.map(partial(_store, open_store(target.settings)), new, new.values()))
    ids = [row["photo_id"] if row["photo_id"] in new else None for row in rows]
    return photos.append_column("photo_id", pa.array(ids, pa.string()))


def _store(store: PhotoStore, photo_id: str, path: str) -> None:
    try:
        with _reading():
            files = images.render(_content(path))
        for size, file in files.items():
            obstore.put(store, file_of(photo_id, size), file)
    except ValueError as error:
        raise MatchdeckError(f"The photo {path!r} has changed, and now {error}.") from None
    except STORE_FAILURES as error:
        raise MatchdeckError(f"The photo store failed: {str(error).splitlines()[0]}") from error


def _write(target: Target, photos: pa.Table) -> Tally:
    rows = photos.to_pylist()
    target.execute(SQL["lock_albums"], people=photos["subject"].to_pylist())
    tally: Tally = Counter()
    for album, counts in _albums(target, rows):
        tally += counts
        if album.is_changed:
            target.execute(SQL["save_album"], **album.columns())
    return tally


def _albums(target: Target, rows: list[dict[str, Any]]) -> Iterator[tuple[Album, Tally]]:
    """Each person's album as it would be with these photos."""
    people = list({row["subject"] for row in rows})
    stored = {row[0]: row for row in target.db.execute(SQL["albums"], [people], prepare=False)}
    for person, theirs in groupby(rows, itemgetter("subject")):
        photos = [Photo(row["digest"], row["photo_id"], row["position"]) for row in theirs]
        if person not in stored:
            yield Album(person, [], []), Counter({ERASED: len(photos)})
            continue
        _, shown, imported = stored[person]
        album = Album(person, shown, [Photo(*photo) for photo in imported])
        yield album, album.take(photos)


KIND = Kind(
    columns={
        "subject": SUBJECT,
        "path": Column(_paths),
        "position": optional(whole_number(0, 10_000)),
    },
    people=("subject",),
    derive=_derive,
    if_hidden="Remove the photos that it hides. If there are none",
    key=("subject",),
    order="position NULLS LAST, line",
    keep="all",
    prepare=_render,
    write=_write,
    rows_per_check=32 * CORES,
    rows_per_transaction=32 * CORES,
    tables=("imported_photos",),
)

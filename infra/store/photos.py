"""Where photo files are kept, and deleting those that no profile shows."""

from contextlib import suppress
from pathlib import Path
from typing import Literal, get_args

import obstore
from obstore.store import LocalStore, S3Store

from infra.local.files import private_folder
from infra.settings import Settings
from infra.store import leases
from infra.store.postgres import Connection, load_queries

SQL = load_queries(__file__, "photos.sql")

PhotoStore = LocalStore | S3Store
Size = Literal["card", "thumbnail"]
SIZES: tuple[Size, ...] = get_args(Size)

STORE_FAILURES = (obstore.exceptions.BaseError, OSError)


def open_store(settings: Settings) -> PhotoStore:
    if not settings.photo_store_url:
        return LocalStore(folder(settings))
    # AWS's own endpoints are all HTTPS, so this allows only one that was spelled http://.
    return S3Store.from_url(
        settings.photo_store_url,
        client_options={"allow_http": True},
        retry_config={"max_retries": 2},
    )


def folder(settings: Settings) -> Path:
    """Where photos are kept if there is no bucket."""
    return private_folder(private_folder(settings.home) / "photos")


def file_of(photo_id: str, size: Size) -> str:
    return f"{photo_id[:2]}/{photo_id}-{size}.jpg"


def delete_loose(db: Connection, store: PhotoStore) -> None:
    """Delete the files of every loose photo that is due and is not evidence."""
    while True:
        with db.transaction():  # the rows go only if the files did
            if not leases.try_shared(db, leases.PHOTOS):
                return
            photo_ids = [photo_id for (photo_id,) in db.execute(SQL["take_loose"])]
            for photo_id in photo_ids:
                _delete(store, photo_id)
        if not photo_ids:
            return


def _delete(store: PhotoStore, photo_id: str) -> None:
    for size in SIZES:
        with suppress(FileNotFoundError):
            obstore.delete(store, file_of(photo_id, size))

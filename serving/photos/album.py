"""A person's photos: the files in the store, and their order on the profile."""

import asyncio
import logging
import secrets
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import obstore
from starlette.datastructures import UploadFile

from infra.store.photos import STORE_FAILURES, Size, file_of, open_store
from infra.store.postgres import load_queries
from serving.core.problems import Invalid, NotFound, Problem, Unavailable
from serving.core.services import Services
from serving.photos.images import render
from serving.safety.screening import Content, judge

log = logging.getLogger(__name__)
SQL = load_queries(__file__)

MAX_PHOTOS = 9
MAX_WAITING = 32  # uploads in line for the renderer


class TooManyPhotos(Problem):
    """A profile has at most nine photos. Delete one first."""

    status, code = 409, "too_many_photos"


class Album:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._store = open_store(services.settings)
        # One thread, as an API process has one core: a decoded photo can take 250 MB.
        self._renderer = ThreadPoolExecutor(1, "photos")
        self._room = asyncio.Semaphore(MAX_WAITING)

    async def add(self, person: int, upload: UploadFile) -> str:
        """Put a photo last on the profile, or hold it for review. Returns its id."""
        files = await self._render(upload)
        held_for = await judge(Content("photo", jpeg=files["card"]), self._services.settings)
        photo_id = secrets.token_hex(16)
        photo = {"person": person, "photo_id": photo_id, "most": MAX_PHOTOS}
        if not await self._services.fetch(SQL["begin_upload"], **photo):
            raise TooManyPhotos
        with _store_errors():
            for size, file in files.items():
                await obstore.put_async(self._store, file_of(photo_id, size), file)
        if not await self._services.fetch(SQL["attach"], held_for=held_for, **photo):
            raise TooManyPhotos
        return photo_id

    async def remove(self, person: int, photo_id: str) -> None:
        """The worker deletes the files."""
        if not await self._services.fetch(SQL["detach"], person=person, photo_id=photo_id):
            raise NotFound

    async def reorder(self, person: int, photo_ids: list[str]) -> None:
        if not await self._services.fetch(SQL["reorder"], person=person, photo_ids=photo_ids):
            raise Invalid("List each of your photos once.")

    async def read(self, photo_id: str, size: Size) -> bytes:
        with _store_errors():
            try:
                file = await obstore.get_async(self._store, file_of(photo_id, size))
            except FileNotFoundError:
                raise NotFound from None
            return bytes(await file.bytes_async())

    async def _render(self, upload: UploadFile) -> dict[Size, bytes]:
        if self._room.locked():
            raise Unavailable
        async with self._room:
            loop = asyncio.get_running_loop()
            return await loop.run_in_executor(self._renderer, lambda: render(upload.file.read()))


@contextmanager
def _store_errors() -> Iterator[None]:
    try:
        yield
    except STORE_FAILURES as error:
        log.warning("The photo store failed: %s", str(error).partition("\n")[0])
        raise Unavailable from None

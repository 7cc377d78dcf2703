"""Signed, short-lived URLs: the only way to a photo."""

import hashlib
import hmac
import time
from collections.abc import Iterable
from functools import lru_cache

from pydantic import BaseModel

from infra import tokens
from serving.core.services import Services

# A photo has one URL for a whole window, so that phones and CDNs can cache it. It works until
# the end of the next window: for 30 to 60 minutes.
WINDOW_S = 1800


class Photo(BaseModel, frozen=True):
    """The URLs need no token, and work for at least 30 minutes."""

    photo_id: str
    url: str
    thumbnail_url: str


class Links:
    def __init__(self, services: Services) -> None:
        secret = tokens.signing_key(services.settings).encode()
        key = hmac.digest(secret, b"photo links", "sha256")
        self._keyed = hashlib.blake2b(key=key, digest_size=16)
        self._base = f"{services.settings.photo_origin}/api/v1/photos"
        self._photo = lru_cache(20_000)(self._link)  # neighbours are shown the same people

    def photos(self, photo_ids: Iterable[str]) -> list[Photo]:
        expires = (int(time.time()) // WINDOW_S + 2) * WINDOW_S
        return [self._photo(photo_id, expires) for photo_id in photo_ids]

    def allows(self, photo_id: str, expires: int, signature: str) -> bool:
        expected = self._signature(photo_id, expires)
        return hmac.compare_digest(signature.encode(), expected.encode()) and time.time() < expires

    def _link(self, photo_id: str, expires: int) -> Photo:
        path = f"{self._base}/{photo_id}"
        query = f"?expires={expires}&signature={self._signature(photo_id, expires)}"
        return Photo(
            photo_id=photo_id, url=f"{path}/card{query}", thumbnail_url=f"{path}/thumbnail{query}"
        )

    def _signature(self, photo_id: str, expires: int) -> str:
        mac = self._keyed.copy()
        mac.update(f"{photo_id} {expires}".encode())
        return mac.hexdigest()

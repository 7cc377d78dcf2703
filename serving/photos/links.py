"""Signed, short-lived URLs: the only way to a photo."""

import hashlib
import hmac
import time
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from serving.auth import tokens
from serving.core.services import Services

# A photo has one URL for a whole window, so that phones and CDNs can cache it. It works until
# the end of the next window: for 30 to 60 minutes.
WINDOW_S = 1800

PhotoId = Annotated[str, Field(pattern="^[0-9a-f]{32}$")]


@dataclass(slots=True)  # a deck read makes hundreds, and a model costs several times as much
class Photo:
    """The URLs need no token, and work for at least 30 minutes."""

    photo_id: str
    url: str
    thumbnail_url: str


class Links:
    def __init__(self, services: Services) -> None:
        key = tokens.key_for("photo links", services.settings)
        self._keyed = hashlib.blake2b(key=key, digest_size=16)
        self._base = f"{services.settings.photo_origin}/api/v1/photos"

    def photos(self, photo_ids: Iterable[str]) -> list[Photo]:
        expires = (int(time.time()) // WINDOW_S + 2) * WINDOW_S
        return [self._link(photo_id, expires) for photo_id in photo_ids]

    def allows(self, photo_id: str, expires: int, signature: str) -> bool:
        expected = self._signature(photo_id, expires)
        return hmac.compare_digest(signature.encode(), expected.encode()) and time.time() < expires

    def _link(self, photo_id: str, expires: int) -> Photo:
        path = f"{self._base}/{photo_id}"
        query = f"?expires={expires}&signature={self._signature(photo_id, expires)}"
        return Photo(photo_id, f"{path}/card{query}", f"{path}/thumbnail{query}")

    def _signature(self, photo_id: str, expires: int) -> str:
        mac = self._keyed.copy()
        mac.update(f"{photo_id} {expires}".encode())
        return mac.hexdigest()

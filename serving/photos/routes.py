"""The routes that add, order, delete and serve photos."""

import logging
import time
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field
from starlette.datastructures import UploadFile

from infra.store.photos import Size
from serving.auth.dependencies import Viewer
from serving.core.limits import RateLimit
from serving.core.problems import Invalid, NotFound, Unavailable
from serving.core.services import App
from serving.photos.album import MAX_PHOTOS, Album
from serving.photos.links import Links, Photo, PhotoId
from serving.profiles import store
from serving.profiles.schemas import Profile

log = logging.getLogger(__name__)
router = APIRouter(tags=["photos"])

UPLOADS = RateLimit("photos", 100, seconds=3600)

# Declared by hand: FastAPI would take in a declared file before it has looked at the token.
BINARY = {"type": "string", "format": "binary"}
FORM = {"type": "object", "required": ["file"], "properties": {"file": BINARY}}
UPLOAD = {"requestBody": {"required": True, "content": {"multipart/form-data": {"schema": FORM}}}}
IMAGE = {"content": {"image/jpeg": {"schema": BINARY}}}


class Order(BaseModel):
    photo_ids: list[PhotoId] = Field(max_length=MAX_PHOTOS)


class Jpeg(Response):
    media_type = "image/jpeg"


@router.post("/profile/photos", status_code=201, openapi_extra=UPLOAD)
async def add_photo(request: Request, viewer: Viewer, app: App) -> Photo:
    """Add a JPEG, PNG, WebP, HEIC or AVIF of up to 20 MiB. Only its pixels are kept."""
    await UPLOADS.spend(app, viewer)
    try:
        async with request.form(max_files=1, max_fields=10) as form:
            if not isinstance(upload := form.get("file"), UploadFile):
                raise Invalid("Send the photo as multipart/form-data, in a part named `file`.")
            photo_id = await app.shared(Album).add(viewer, upload)
    except OSError as error:  # a large upload waits in TMPDIR
        log.warning("An upload could not be taken in: %s", error.strerror)
        raise Unavailable from None
    return app.shared(Links).photos([photo_id])[0]


@router.put("/profile/photos/order")
async def order_photos(order: Order, viewer: Viewer, app: App) -> Profile:
    """List all of your photos, in the order to show them."""
    await app.shared(Album).reorder(viewer, order.photo_ids)
    return await store.read(app, viewer)


@router.delete("/profile/photos/{photo_id}", status_code=204)
async def delete_photo(photo_id: PhotoId, viewer: Viewer, app: App) -> None:
    """Delete one of your photos."""
    await app.shared(Album).remove(viewer, photo_id)


@router.get("/photos/{photo_id}/{size}", response_class=Jpeg, responses={200: IMAGE})
async def read_photo(
    photo_id: str,
    size: Size,
    app: App,
    expires: int = 0,
    signature: Annotated[str, Query(max_length=64)] = "",
) -> Jpeg:
    """What a photo's URLs lead to. The signature stands in for a token."""
    if not app.shared(Links).allows(photo_id, expires, signature):
        raise NotFound
    headers = {
        "Cache-Control": f"max-age={expires - int(time.time())}, immutable",
        "X-Content-Type-Options": "nosniff",
    }
    return Jpeg(await app.shared(Album).read(photo_id, size), headers=headers)

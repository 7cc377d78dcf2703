"""Registering the devices that pushes go to."""

import re
from typing import Annotated, Literal

from fastapi import APIRouter, Path

from infra.store.postgres import load_queries
from serving.auth.dependencies import Viewer
from serving.core.nulls import NullIsAbsent
from serving.core.problems import Invalid
from serving.core.services import App

SQL = load_queries(__file__, "devices.sql")
DEVICES_PER_PERSON = 20

router = APIRouter(prefix="/devices/{token}", tags=["devices"])

Token = Annotated[str, Path(max_length=1024, pattern="^[A-Za-z0-9_:.-]+$")]


class Device(NullIsAbsent):
    platform: Literal["apns", "fcm"]
    environment: Literal["production", "sandbox"] = "production"


@router.put("", status_code=204)
async def register_device(app: App, viewer: Viewer, token: Token, device: Device) -> None:
    """Send the caller's pushes to this token, and nobody else's. Call it at every launch."""
    if device.platform == "apns":
        token = token.lower()  # or one device could have two owners
        if not re.fullmatch("[0-9a-f]+", token):
            raise Invalid("path.token: An APNs token is hexadecimal")
    await app.fetch(
        SQL["register"], person=viewer, token=token, most=DEVICES_PER_PERSON, **device.model_dump()
    )


@router.delete("", status_code=204)
async def unregister_device(app: App, viewer: Viewer, token: Token) -> None:
    """Stop pushes to this token, if it is the caller's. Call it at sign-out."""
    await app.fetch(SQL["unregister"], person=viewer, token=token)

"""Serving the page's files, and telling it how to sign in. Nothing here is secret."""

import logging
from pathlib import Path
from urllib.parse import urlsplit

import httpx
from fastapi import APIRouter
from fastapi.responses import FileResponse
from pydantic import BaseModel, Field

from infra.settings.people import SECURE_URL
from serving.auth.provider import discover
from serving.core.problems import NotFound
from serving.core.services import App, Services

log = logging.getLogger(__name__)
router = APIRouter(prefix="/moderation", include_in_schema=False)

PAGE = Path(__file__).with_name("web") / "index.html"
FILES = {path.name: path for path in PAGE.parent.iterdir() if path != PAGE}
HEADERS = {
    "Cache-Control": "no-cache",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
# Trusted types make the browser refuse any string as markup, whatever our script does.
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' {photos};"
    " connect-src 'self' {provider}; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
    " require-trusted-types-for 'script'"
)


class SignIn(BaseModel):
    client_id: str
    scope: str
    authorization_endpoint: str = Field(pattern=SECURE_URL)
    token_endpoint: str = Field(pattern=SECURE_URL)


class Endpoints:
    """The identity provider's, once it has told them."""

    def __init__(self, services: Services) -> None:
        self._settings = services.settings
        self._known: SignIn | None = None

    async def sign_in(self) -> SignIn | None:
        """None if there is no provider, or it is down. A pasted token still works then."""
        settings = self._settings
        if not self._known and settings.oidc_issuer and settings.moderation_client_id:
            ours = {"client_id": settings.moderation_client_id, "scope": settings.moderation_scope}
            try:
                async with httpx.AsyncClient(timeout=3) as client:
                    self._known = SignIn.model_validate(await discover(client, settings) | ours)
            except (httpx.HTTPError, ValueError, TypeError) as error:
                log.warning("Cannot find where moderators sign in: %r", error)
        return self._known


@router.get("")
async def moderation_page(app: App) -> FileResponse:
    sign_in = await app.shared(Endpoints).sign_in()
    policy = POLICY.format(
        photos=_origin(app.settings.photo_origin),
        provider=_origin(sign_in.token_endpoint) if sign_in else "",
    )
    return FileResponse(PAGE, headers=HEADERS | {"Content-Security-Policy": policy})


@router.get("/sign-in")
async def moderation_sign_in(app: App) -> SignIn | None:
    return await app.shared(Endpoints).sign_in()


@router.get("/{name}")
async def moderation_file(name: str) -> FileResponse:
    if name not in FILES:
        raise NotFound
    return FileResponse(FILES[name], headers=HEADERS)


def _origin(url: str) -> str:
    return urlsplit(url)._replace(path="", query="", fragment="").geturl()

"""The operator's identity provider: its signing keys, and the tokens signed with them."""

import asyncio
import logging
import math
import re
import time
from collections.abc import Callable
from typing import Any

import httpx
import jwt

from infra.settings import Settings
from infra.settings.people import SECURE_URL
from serving.auth.claims import check_audience
from serving.core.problems import Unavailable

log = logging.getLogger(__name__)

# No HS256: with it, a published key could be used as a shared secret.
ALGORITHMS = (
    *(kind + bits for kind in ("RS", "PS", "ES") for bits in ("256", "384", "512")),
    "EdDSA",
)
KEYS_LAST_S = 600
FETCHES_APART_S = 5  # however many tokens name keys that do not exist
CLOCK_SKEW_S = 60  # for `iat` and `nbf`; the authenticator checks expiry exactly

Jwk = dict[str, Any]


class Provider:
    def __init__(self, settings: Settings, on_withdrawal: Callable[[], None]) -> None:
        """`on_withdrawal` is called when a key is no longer published."""
        self._settings = settings
        self._on_withdrawal = on_withdrawal
        self._audiences = [name.strip() for name in str(settings.oidc_audience).split(",")]
        if settings.moderation_client_id:
            self._audiences.append(settings.moderation_client_id)
        self._keys: dict[str | None, Jwk] = {}
        self._fetched_at = self._tried_at = -math.inf
        self._fetching = asyncio.Lock()

    async def verify(self, token: str, header: dict[str, Any]) -> dict[str, Any]:
        """The token's claims. Raises `jwt.PyJWTError` if it is not good."""
        if header.get("alg") not in ALGORITHMS:
            raise jwt.InvalidAlgorithmError("its algorithm is not one that we accept")
        published = await self._key(header.get("kid"))
        # A key that names no algorithm serves for any of its own type.
        claims = jwt.decode(
            token,
            jwt.PyJWK(published, published.get("alg") or header["alg"]),
            ALGORITHMS,
            issuer=self._settings.oidc_issuer,
            leeway=CLOCK_SKEW_S,
            options={"require": ["exp", "sub"], "verify_aud": False},
        )
        check_audience(claims, self._audiences)
        return claims

    async def _key(self, key_id: str | None) -> Jwk:
        are_old = time.monotonic() - self._fetched_at > KEYS_LAST_S
        if key_id not in self._keys or (are_old and not self._fetching.locked()):
            await self._refresh()
        if key_id in self._keys:
            return self._keys[key_id]
        if self._fetched_at < self._tried_at:  # it may be a good token: a 401 would sign them out
            raise Unavailable(retry_after=FETCHES_APART_S)
        raise jwt.InvalidTokenError("the provider publishes no key with its kid")

    async def _refresh(self) -> None:
        """While the provider is down, the keys that we have go on working."""
        async with self._fetching:
            if time.monotonic() - self._tried_at < FETCHES_APART_S:
                return
            try:
                keys = await self._fetch()
            except (httpx.HTTPError, jwt.PyJWTError, ValueError, KeyError, TypeError) as error:
                log.warning("Cannot fetch the identity provider's keys: %r", error)
                self._tried_at = time.monotonic()
                return
            if any(key not in keys.values() for key in self._keys.values()):
                self._on_withdrawal()
            self._keys = keys
            self._fetched_at = self._tried_at = time.monotonic()

    async def _fetch(self) -> dict[str | None, Jwk]:
        async with httpx.AsyncClient(timeout=3) as client:
            url = self._settings.oidc_jwks_url or await self._discover(client)
            published = (await client.get(url)).raise_for_status().json()["keys"]
        jwt.PyJWKSet(published)  # raises unless it holds a key that we can use
        signing = [key for key in published if key.get("use") in (None, "sig")]
        only = {None: signing[0]} if len(signing) == 1 else {}  # then a token need not name it
        return only | {key.get("kid"): key for key in signing}

    async def _discover(self, client: httpx.AsyncClient) -> str:
        keys_url = (await discover(client, self._settings))["jwks_uri"]
        if not re.match(SECURE_URL, keys_url):
            raise ValueError("its jwks_uri is not https")
        return keys_url


async def discover(client: httpx.AsyncClient, settings: Settings) -> dict[str, Any]:
    """What the issuer says of itself."""
    url = f"{str(settings.oidc_issuer).rstrip('/')}/.well-known/openid-configuration"
    return (await client.get(url)).raise_for_status().json()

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
from serving.core.problems import Unavailable

log = logging.getLogger(__name__)

# No HS256: with it, a published key could be used as a shared secret.
ALGORITHMS = ("RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "EdDSA")
KEYS_LAST_S = 600
FETCHES_APART_S = 5  # however many tokens name keys that do not exist
CLOCK_SKEW_S = 60  # for `iat` and `nbf`; the authenticator checks expiry exactly


class Provider:
    def __init__(self, settings: Settings, on_withdrawal: Callable[[], None]) -> None:
        """`on_withdrawal` is called when a key is no longer published."""
        self._settings = settings
        self._on_withdrawal = on_withdrawal
        self._keys: dict[str | None, jwt.PyJWK] = {}
        self._fetched_at = self._tried_at = -math.inf
        self._fetching = asyncio.Lock()

    async def verify(self, token: str, key_id: str | None) -> dict[str, Any]:
        """The token's claims. Raises `jwt.InvalidTokenError` if it is not good."""
        return jwt.decode(
            token,
            await self._key(key_id),
            ALGORITHMS,
            issuer=self._settings.oidc_issuer,
            audience=[name.strip() for name in str(self._settings.oidc_audience).split(",")],
            leeway=CLOCK_SKEW_S,
            options={"require": ["exp", "sub"]},
        )

    def is_admin(self, claims: dict[str, Any]) -> bool:
        name, _, wanted = self._settings.oidc_admin_claim.partition("=")
        value = claims.get(name)
        if not wanted:
            return value is True
        return wanted in (value if isinstance(value, list) else [value])

    async def _key(self, key_id: str | None) -> jwt.PyJWK:
        are_old = time.monotonic() - self._fetched_at > KEYS_LAST_S
        if key_id not in self._keys or (are_old and not self._fetching.locked()):
            await self._refresh()
        if key_id in self._keys:
            return self._keys[key_id]
        if self._fetched_at < self._tried_at:  # it may be a good token: a 401 would sign them out
            raise Unavailable(retry_after=FETCHES_APART_S)
        raise jwt.InvalidTokenError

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
            if self._keys.keys() - keys.keys():
                self._on_withdrawal()
            self._keys = keys
            self._fetched_at = self._tried_at = time.monotonic()

    async def _fetch(self) -> dict[str | None, jwt.PyJWK]:
        async with httpx.AsyncClient(timeout=3) as client:
            url = self._settings.oidc_jwks_url or await self._discover(client)
            published = (await client.get(url)).raise_for_status().json()["keys"]
        keys = jwt.PyJWKSet(published).keys
        return {key.key_id: key for key in keys if key.public_key_use in (None, "sig")}

    async def _discover(self, client: httpx.AsyncClient) -> str:
        url = f"{str(self._settings.oidc_issuer).rstrip('/')}/.well-known/openid-configuration"
        keys_url = (await client.get(url)).raise_for_status().json()["jwks_uri"]
        if not re.match(SECURE_URL, keys_url):
            raise ValueError("its jwks_uri is not https")
        return keys_url

"""From a bearer token to a subject, and from a subject to a person."""

import time
from dataclasses import dataclass
from typing import Any

import jwt
from cachetools import TTLCache

from infra.store.postgres import AsyncConnection, load_queries
from serving.auth import tokens
from serving.auth.provider import Provider
from serving.core.problems import Problem
from serving.core.services import Services
from serving.profiles.rules import is_subject

SQL = load_queries(__file__)
MAX_TOKEN_LENGTH = 8192
REMEMBERED_S = 600  # then a token is verified again, against the keys of that time
MAX_REMEMBERED = 200_000


class Unauthenticated(Problem):
    """Send a valid token as `Authorization: Bearer <token>`."""

    status, code = 401, "unauthenticated"


class Banned(Problem):
    """This account is banned."""

    status, code = 403, "banned"


class NoProfile(Problem):
    """Create a profile first, with `PUT /profile`."""

    status, code = 404, "no_profile"


@dataclass(slots=True)
class Identity:
    """What a verified token says."""

    subject: str
    admin: bool
    expires_at: float
    person: int | None = None  # their id when it was last looked up; says nothing of their status


class Authenticator:
    def __init__(self, services: Services) -> None:
        settings = services.settings
        self._services = services
        self._key = tokens.signing_key(settings)
        self._verified: TTLCache[str, Identity] = TTLCache(MAX_REMEMBERED, REMEMBERED_S)
        self._provider = Provider(settings, self._verified.clear) if settings.oidc_issuer else None

    async def identify(self, token: str) -> Identity:
        """Verify a token now and then; in between, only its expiry is checked."""
        if (identity := self._verified.get(token)) is None:
            identity = self._verified[token] = await self._verify(token)
        if identity.expires_at <= time.time():
            raise Unauthenticated
        return identity

    async def person(self, identity: Identity, *, even_if_banned: bool = False) -> int:
        """The caller's id, if they may use the app at this moment."""
        row = await self._services.fetch_one(SQL["person"], subject=identity.subject)
        if row is None:
            identity.person = None
            await self.refuse_if_banned(identity)
            raise NoProfile
        if row.status == "banned" and not even_if_banned:
            raise Banned
        identity.person = row.id
        return row.id

    async def refuse_if_banned(self, identity: Identity) -> None:
        if await self._services.fetch_one(SQL["ban"], subject=identity.subject):
            raise Banned

    async def _verify(self, token: str) -> Identity:
        if len(token) > MAX_TOKEN_LENGTH or not token.isascii():
            raise Unauthenticated
        try:
            claims, admin = await self._decode(token)
        except jwt.InvalidTokenError:
            raise Unauthenticated from None
        if not is_subject(claims["sub"]):
            raise Unauthenticated
        return Identity(claims["sub"], admin, float(claims["exp"]))

    async def _decode(self, token: str) -> tuple[dict[str, Any], bool]:
        """The header only picks the verifier. Each has its own keys and its own algorithms."""
        header = jwt.get_unverified_header(token)
        if self._provider and header.get("alg") != tokens.ALGORITHM:
            claims = await self._provider.verify(token, header.get("kid"))
            return claims, self._provider.is_admin(claims)
        claims = tokens.verify(token, self._key)
        return claims, claims.get("admin") is True


async def lock_subject(db: AsyncConnection, subject: str) -> None:
    """Hold it to the end of the transaction. Take it before the subject's profile."""
    await db.execute(SQL["lock_subject"], {"subject": subject})

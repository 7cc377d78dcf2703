"""From a bearer token to a subject, and from a subject to a person."""

import logging
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import jwt
from cachetools import TTLCache

from infra.store.postgres import AsyncConnection, load_queries
from serving.auth import tokens
from serving.auth.claims import satisfies
from serving.auth.provider import Provider
from serving.auth.subjects import is_subject
from serving.core.problems import Problem
from serving.core.seldom import Seldom
from serving.core.services import Services

log = logging.getLogger(__name__)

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


class Suspended(Problem):
    """This account is suspended."""

    status, code = 403, "suspended"


LOCKED_OUT: dict[str, type[Problem]] = {"banned": Banned, "suspended": Suspended}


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


def bearer_token(headers: Mapping[str, str]) -> str:
    scheme, _, token = headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


class Authenticator:
    def __init__(self, services: Services) -> None:
        settings = services.settings
        self._services = services
        self._seldom = Seldom(log)
        self._key = tokens.signing_key(settings)
        self._verified: TTLCache[str, Identity] = TTLCache(MAX_REMEMBERED, REMEMBERED_S)
        self._provider = Provider(settings, self._verified.clear) if settings.oidc_issuer else None

    async def identify(self, token: str) -> Identity:
        """Verify a token now and then; in between, only its expiry is checked."""
        try:
            identity = self._verified[token]
        except KeyError:
            identity = self._verified[token] = await self._verify(token)
        if identity.expires_at <= time.time():
            raise self._refusal("it has expired")
        return identity

    async def person(self, identity: Identity, *, even_if_banned: bool = False) -> int:
        """The caller's id, if they may use the app at this moment."""
        row = await self._services.fetch_one(SQL["person"], subject=identity.subject)
        if row is None:
            identity.person = None
            await self.refuse_if_banned(identity)
            raise NoProfile
        if row.status in LOCKED_OUT and not even_if_banned:
            raise LOCKED_OUT[row.status]
        identity.person = row.id
        return row.id

    async def refuse_if_banned(self, identity: Identity) -> None:
        (row,) = await self._services.fetch(SQL["sanction"], subject=identity.subject)
        if row.kind in LOCKED_OUT:
            raise LOCKED_OUT[row.kind]

    async def _verify(self, token: str) -> Identity:
        if len(token) > MAX_TOKEN_LENGTH or not token.isascii():
            raise self._refusal("it is too long, or not ASCII")
        try:
            claims, admin = await self._decode(token)
        except jwt.PyJWTError as error:
            raise self._refusal(f"{type(error).__name__}: {error}") from None
        if not is_subject(claims["sub"]):
            raise self._refusal("its sub cannot be a subject")
        return Identity(claims["sub"], admin, float(claims["exp"]))

    def _refusal(self, reason: str) -> Unauthenticated:
        """The reason is for the operator alone."""
        self._seldom.warning("Refused a token: %.200s", reason)
        return Unauthenticated()

    async def _decode(self, token: str) -> tuple[dict[str, Any], bool]:
        """The header only picks the verifier. Each has its own keys and its own algorithms."""
        header = jwt.get_unverified_header(token)
        if self._provider and header.get("alg") != tokens.ALGORITHM:
            claims = await self._provider.verify(token, header)
            return claims, satisfies(claims, self._services.settings.oidc_admin_claim)
        claims = tokens.verify(token, self._key)
        return claims, claims.get("admin") is True


async def lock_subject(db: AsyncConnection, subject: str) -> None:
    """Hold it to the end of the transaction. Take it before the subject's profile."""
    await db.execute(SQL["lock_subject"], {"subject": subject})

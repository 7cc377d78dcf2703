"""From a bearer token to a subject, and from a subject to a person."""

import time
from dataclasses import dataclass

import jwt
from cachetools import FIFOCache

from infra import tokens
from serving.core.problems import Problem
from serving.core.services import Services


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
        self._services = services
        self._key = tokens.signing_key(services.settings)
        self._verified = FIFOCache[str, Identity](200_000)

    async def identify(self, token: str) -> Identity:
        """Verify a token once; after that, only its expiry is checked."""
        identity = self._verified.get(token)
        if identity is None:
            identity = self._verified[token] = self._verify(token)
        if identity.expires_at <= time.time():
            raise Unauthenticated
        return identity

    async def person(self, identity: Identity) -> int:
        """The caller's id, if they may use the app at this moment."""
        row = await self._services.fetch_one(
            "SELECT id, status FROM profiles WHERE subject = %(subject)s", subject=identity.subject
        )
        if row is None or row.status == "deleted":
            identity.person = None
            raise NoProfile
        if row.status == "banned":
            raise Banned
        identity.person = row.id
        return row.id

    def _verify(self, token: str) -> Identity:
        try:
            claims = jwt.decode(
                token,
                self._key,
                [tokens.ALGORITHM],
                audience=tokens.ISSUER,
                issuer=tokens.ISSUER,
                options={"require": ["exp", "sub"]},
            )
        except jwt.InvalidTokenError:
            raise Unauthenticated from None
        return Identity(claims["sub"], claims.get("admin") is True, claims["exp"])

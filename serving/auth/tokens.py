"""Bearer tokens signed with this installation's own key."""

import hmac
import time
from datetime import timedelta
from typing import Any

import jwt

from infra.local.files import secret
from infra.settings import Settings

ISSUER = "matchdeck"
ALGORITHM = "HS256"


def signing_key(settings: Settings) -> str:
    return settings.signing_key or secret(settings.home, "tokens")


def key_for(purpose: str, settings: Settings) -> bytes:
    """A key of 32 bytes that is good for nothing else."""
    return hmac.digest(signing_key(settings).encode(), purpose.encode(), "sha256")


def issue(
    settings: Settings,
    subject: str,
    *,
    admin: bool = False,
    lifetime: timedelta = timedelta(days=1),
) -> str:
    expires = int(time.time() + lifetime.total_seconds())
    claims = {"iss": ISSUER, "aud": ISSUER, "sub": subject, "exp": expires, "admin": admin}
    return jwt.encode(claims, signing_key(settings), ALGORITHM)


def verify(token: str, key: str) -> dict[str, Any]:
    """The token's claims. Raises `jwt.InvalidTokenError` if it is not good."""
    return jwt.decode(
        token, key, [ALGORITHM], audience=ISSUER, issuer=ISSUER, options={"require": ["exp", "sub"]}
    )

"""Firebase Cloud Messaging's HTTP v1 API, with a service account's OAuth token."""

import asyncio
import time
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cached_property
from pathlib import Path

import httpx
import jwt
import msgspec

from infra.settings import Settings
from serving.notifications.push import LIFETIME, SILENCE_SECONDS, Push, Result

SCOPE = "https://www.googleapis.com/auth/firebase.messaging"
GRANT = "urn:ietf:params:oauth:grant-type:jwt-bearer"
QUOTA_WAIT = 60


class Account(msgspec.Struct):
    project_id: str
    client_email: str
    private_key: str
    token_uri: str


class Violation(msgspec.Struct):
    field: str = ""


class Detail(msgspec.Struct, rename="camel"):
    error_code: str = ""
    field_violations: list[Violation] = []


class Error(msgspec.Struct):
    status: str = ""
    message: str = ""
    details: list[Detail] = []

    def blames_token(self) -> bool:
        """The documented reply to a bad token names no field, and says so only in words."""
        fields = {fault.field for each in self.details for fault in each.field_violations}
        return fields == {"message.token"} if fields else "registration token" in self.message


class Fcm:
    def __init__(self, settings: Settings, credentials_file: Path) -> None:
        self._url = settings.fcm_url.rstrip("/")
        self._credentials_file = credentials_file
        self._http = httpx.AsyncClient(http2=True, timeout=SILENCE_SECONDS)
        self._token, self._renew_at = "", 0.0
        self._renewing = asyncio.Lock()

    @cached_property
    def _account(self) -> Account:
        return msgspec.json.decode(self._credentials_file.read_bytes(), type=Account)

    async def send(self, push: Push) -> Result:
        started = datetime.now(UTC)
        try:
            token = await self._access_token()
        except httpx.HTTPStatusError as error:
            return Result("retry", f"OAuth {error.response.status_code}")
        aps, apple_headers = push.for_apple()
        # No collapse key: FCM throttles those to one in three minutes.
        message = {
            "token": push.token,
            "data": {"event_id": str(push.event_id), "type": push.type, "badge": str(push.badge)},
            "apns": {"headers": apple_headers, "payload": {"aps": aps}},
            "android": {"priority": "HIGH", "ttl": f"{LIFETIME.total_seconds():.0f}s"},
        }
        response = await self._http.post(
            f"{self._url}/v1/projects/{self._account.project_id}/messages:send",
            json={"message": message},
            headers={"authorization": f"Bearer {token}"},
        )
        return Result("sent") if response.is_success else self._failure(response, started)

    async def aclose(self) -> None:
        await self._http.aclose()

    async def _access_token(self) -> str:
        async with self._renewing:
            if (now := int(time.time())) >= self._renew_at:
                account = self._account
                claims = {"iss": account.client_email, "aud": account.token_uri, "scope": SCOPE}
                times = {"iat": now, "exp": now + 3600}
                assertion = jwt.encode(claims | times, account.private_key, "RS256")
                form = {"grant_type": GRANT, "assertion": assertion}
                response = await self._http.post(account.token_uri, data=form)
                granted = response.raise_for_status().json()
                self._token = granted["access_token"]
                self._renew_at = now + 0.9 * granted["expires_in"]
            return self._token

    def _failure(self, response: httpx.Response, started: datetime) -> Result:
        """By the details: a 400 or a 404 alone can be our own payload or project id."""
        try:
            error = msgspec.json.decode(response.content, type=dict[str, Error])["error"]
        except (msgspec.DecodeError, KeyError):
            error = Error()
        code = next((each.error_code for each in error.details if each.error_code), error.status)
        reason = f"{response.status_code} {code}".strip()
        if code == "UNREGISTERED" or (code == "INVALID_ARGUMENT" and error.blames_token()):
            return Result("dropped", reason, invalid_since=started)
        if code == "UNAUTHENTICATED":  # the access token was revoked, and a new one may do
            self._renew_at = 0
            return Result("retry", reason)
        if response.status_code == 429:
            return Result("retry", reason, wait=_retry_after(response, QUOTA_WAIT))
        if response.is_server_error:
            return Result("retry", reason, wait=_retry_after(response, 0))
        return Result("dead", reason)


def _retry_after(response: httpx.Response, default: float) -> float:
    """The header gives seconds or a date."""
    value = response.headers.get("retry-after", "")
    try:
        if value.isdecimal():
            return int(value)
        return parsedate_to_datetime(value).timestamp() - time.time()
    except ValueError:
        return default

"""Apple's push service: HTTP/2, with a signed provider token."""

import time
from datetime import UTC, datetime
from pathlib import Path

import httpx
import jwt
import msgspec

from infra.settings import Settings
from serving.notifications.push import LIFETIME, SILENCE_SECONDS, Push, Result

# Apple refuses a provider token after 60 minutes, and a new one more often than every 20.
RENEW_SECONDS = 45 * 60
EARLY_RENEWAL_SECONDS = 20 * 60
SERVER_ERROR_WAIT = 15 * 60


class Refusal(msgspec.Struct):
    reason: str = ""
    timestamp: int | None = None  # ms; with a 410, when the device token stopped being valid


class Apns:
    def __init__(self, settings: Settings, key_file: Path) -> None:
        self._settings = settings
        self._key_file = key_file
        self._urls = {"production": settings.apns_url, "sandbox": settings.apns_sandbox_url}
        self._http = httpx.AsyncClient(
            http1=False,
            http2=True,
            timeout=SILENCE_SECONDS,
            limits=httpx.Limits(keepalive_expiry=600),
        )
        self._token, self._signed_at, self._renewed_early_at = "", 0.0, 0.0

    async def send(self, push: Push) -> Result:
        started = datetime.now(UTC)
        alert = {"alert": {"loc-key": f"push.{push.type}"}, "sound": "default"}
        response = await self._http.post(
            f"{self._urls[push.environment].rstrip('/')}/3/device/{push.token}",
            json={
                "aps": alert | {"mutable-content": 1},
                "event_id": str(push.event_id),
                "type": push.type,
            },
            headers={
                "authorization": f"bearer {self._provider_token()}",
                "apns-topic": self._settings.apns_topic,
                "apns-push-type": "alert",
                "apns-id": str(push.event_id),
                "apns-collapse-id": str(push.event_id),  # a retry replaces what already arrived
                "apns-expiration": str(int((started + LIFETIME).timestamp())),
            },
        )
        return Result("sent") if response.is_success else self._failure(response, started)

    async def aclose(self) -> None:
        await self._http.aclose()

    def _provider_token(self) -> str:
        """It never awaits, so concurrent sends cannot each make their own."""
        now = time.time()
        if now - self._signed_at > RENEW_SECONDS:
            claims = {"iss": self._settings.apns_team_id, "iat": int(now)}
            header = {"kid": self._settings.apns_key_id}
            self._token = jwt.encode(claims, self._key_file.read_bytes(), "ES256", header)
            self._signed_at = now
        return self._token

    def _failure(self, response: httpx.Response, started: datetime) -> Result:
        try:
            refusal = msgspec.json.decode(response.content, type=Refusal)
        except msgspec.DecodeError:
            refusal = Refusal()
        reason = f"{response.status_code} {refusal.reason}".strip()
        match response.status_code, refusal.reason:
            case (410, "Unregistered" | "ExpiredToken") if refusal.timestamp:
                since = datetime.fromtimestamp(refusal.timestamp / 1000, UTC)
                return Result("dropped", reason, invalid_since=since)
            case (410, "Unregistered" | "ExpiredToken") | (400, "BadDeviceToken"):
                return Result("dropped", reason, invalid_since=started)
            case 403, "ExpiredProviderToken":
                if time.time() - self._renewed_early_at > EARLY_RENEWAL_SECONDS:
                    self._signed_at, self._renewed_early_at = 0, time.time()
                return Result("retry", reason)
            case (429, _) | (400, "IdleTimeout"):
                return Result("retry", reason)
            case _ if response.is_server_error:
                return Result("retry", reason, wait=SERVER_ERROR_WAIT)
        # DeviceTokenNotForTopic ends here too: a mistyped topic must not retire every token.
        return Result("dead", reason)

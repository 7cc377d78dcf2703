"""Apple's push service: HTTP/2, with a signed provider token."""

import time
from datetime import UTC, datetime
from pathlib import Path

import httpx
import jwt
import msgspec

from infra.settings import Settings
from serving.notifications.push import SILENCE_SECONDS, Push, Result

# Apple refuses a provider token after 60 minutes, and a new one more often than every 20.
RENEW_SECONDS = 45 * 60
EARLY_RENEWAL_SECONDS = 20 * 60
SERVER_ERROR_WAIT = 15 * 60


class Refusal(msgspec.Struct):
    reason: str = ""
    timestamp: int | None = None  # ms; with a 410, when the device token stopped being valid


class ProviderToken:
    """Nothing here awaits, so concurrent sends cannot each make their own."""

    def __init__(self, team_id: str, key_id: str, key_file: Path) -> None:
        self._team_id, self._key_id, self._key_file = team_id, key_id, key_file
        self._token, self._signed_at, self._renewed_early_at = "", 0.0, 0.0

    def get(self) -> str:
        now = time.time()
        if now - self._signed_at > RENEW_SECONDS:
            claims, header = {"iss": self._team_id, "iat": int(now)}, {"kid": self._key_id}
            self._token = jwt.encode(claims, self._key_file.read_bytes(), "ES256", header)
            self._signed_at = now
        return self._token

    def renew_early(self) -> None:
        if time.time() - self._renewed_early_at > EARLY_RENEWAL_SECONDS:
            self._signed_at, self._renewed_early_at = 0, time.time()


class Apns:
    def __init__(self, settings: Settings, key_file: Path) -> None:
        self._topic = settings.apns_topic
        self._urls = {"production": settings.apns_url, "sandbox": settings.apns_sandbox_url}
        team = settings.apns_team_id
        self._tokens = dict.fromkeys(
            self._urls, ProviderToken(team, settings.apns_key_id, key_file)
        )
        if file := settings.apns_sandbox_key_file:
            self._tokens["sandbox"] = ProviderToken(team, settings.apns_sandbox_key_id, file)
        self._http = httpx.AsyncClient(
            http1=False,
            http2=True,
            timeout=SILENCE_SECONDS,
            limits=httpx.Limits(keepalive_expiry=600),
        )

    async def send(self, push: Push) -> Result:
        started, token = datetime.now(UTC), self._tokens[push.environment]
        aps, headers = push.for_apple()
        response = await self._http.post(
            f"{self._urls[push.environment].rstrip('/')}/3/device/{push.token}",
            json={"aps": aps, "event_id": str(push.event_id), "type": push.type},
            headers={
                "authorization": f"bearer {token.get()}",
                "apns-topic": self._topic,
                "apns-id": str(push.event_id),
                **headers,
            },
        )
        return Result("sent") if response.is_success else self._failure(response, started, token)

    async def aclose(self) -> None:
        await self._http.aclose()

    def _failure(self, response: httpx.Response, started: datetime, token: ProviderToken) -> Result:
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
                token.renew_early()
                return Result("retry", reason)
            case (429, _) | (400, "IdleTimeout"):
                return Result("retry", reason)
            case _ if response.is_server_error:
                return Result("retry", reason, wait=SERVER_ERROR_WAIT)
        # DeviceTokenNotForTopic ends here too: a mistyped topic must not retire every token.
        return Result("dead", reason)

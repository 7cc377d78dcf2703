"""Stand-ins for APNs, FCM and Google's OAuth: HTTP/2 over TLS, checking what the real ones do."""

import asyncio
import ipaddress
import json
import re
import socket
import threading
import time
import uuid
from collections import defaultdict, deque
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import jwt
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from hypercorn.asyncio import serve
from hypercorn.config import Config
from starlette.applications import Starlette
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from tests.support.chat import drained
from tests.support.waiting import eventually

TOPIC, TEAM, KEY_ID, PROJECT = "com.example.dating", "TEAM123456", "KEY1234567", "dating-1"
SANDBOX_KEY_ID = "SANDBOX123"


def apns_error(status, reason, **more):
    return JSONResponse({"reason": reason, **more}, status)


def fcm_error(status, name, code=None, field=None, headers=None, message=None):
    details = []
    if code:
        kind = "type.googleapis.com/google.firebase.fcm.v1.FcmError"
        details.append({"@type": kind, "errorCode": code})
    if field:
        kind = "type.googleapis.com/google.rpc.BadRequest"
        details.append({"@type": kind, "fieldViolations": [{"field": field, "description": ""}]})
    error = {"code": status, "message": message or name, "status": name, "details": details}
    return JSONResponse({"error": error}, status, headers)


def register(api, person, token, platform="apns"):
    reply = api.put(f"/devices/{token}", json={"platform": platform}, headers=person.headers)
    assert reply.status_code == 204


def count(world, state):
    return world.value("SELECT count(*) FROM pushes WHERE state = %s", state)


def settle(world):
    eventually(lambda: drained(world) and not count(world, "pending"))


def owner(api, world, *tokens):
    """Someone with an Apple device for each token in hex, and an Android one for each other."""
    person = world.person()
    for token in tokens:
        register(api, person, token, "fcm" if ":" in token else "apns")
    return person


def pem(key):
    return key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )


def certificate(key):
    name = x509.Name.from_rfc4514_string("CN=push stand-in")
    now, day = datetime.now(UTC), timedelta(days=1)
    loopback = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    signed = builder.add_extension(loopback, critical=False).sign(key, hashes.SHA256())
    return signed.public_bytes(serialization.Encoding.PEM)


class Providers:
    def __init__(self, folder):
        self.folder = folder
        self._apple_key = ec.generate_private_key(ec.SECP256R1())
        self._sandbox_key = ec.generate_private_key(ec.SECP256R1())
        self._google_key = rsa.generate_private_key(65537, 2048)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"https://127.0.0.1:{self._listener.getsockname()[1]}"
        tls_key = ec.generate_private_key(ec.SECP256R1())
        self.certificate = folder / "tls.crt"
        self.certificate.write_bytes(certificate(tls_key))
        (folder / "tls.key").write_bytes(pem(tls_key))
        (folder / "apple.p8").write_bytes(pem(self._apple_key))
        (folder / "sandbox.p8").write_bytes(pem(self._sandbox_key))
        account = {
            "project_id": PROJECT,
            "client_email": "push@example.com",
            "private_key": pem(self._google_key).decode(),
            "token_uri": f"{self.url}/oauth",
        }
        (folder / "google.json").write_text(json.dumps(account))
        self.settings = {
            "apns_key_file": folder / "apple.p8",
            "apns_key_id": KEY_ID,
            "apns_team_id": TEAM,
            "apns_topic": TOPIC,
            "apns_url": f"{self.url}/production",
            "apns_sandbox_url": f"{self.url}/sandbox",
            "fcm_credentials_file": folder / "google.json",
            "fcm_url": self.url,
        }
        self.reset()

    def reset(self):
        self.script = defaultdict(deque)  # by device token, or "oauth": the next answers
        self.down = False
        self.sandbox_has_own_key = False
        self.requests = []  # every well-formed push, answered well or not
        self.arrived = []
        self.provider_tokens = set()
        self.access_tokens = []

    async def _apns(self, request):
        headers, token = request.headers, request.path_params["token"]
        assert request.scope["http_version"] == "2"
        provider_token = headers["authorization"].removeprefix("bearer ")
        key_id, key = KEY_ID, self._apple_key
        if self.sandbox_has_own_key and request.path_params["environment"] == "sandbox":
            key_id, key = SANDBOX_KEY_ID, self._sandbox_key
        if jwt.get_unverified_header(provider_token)["kid"] != key_id:
            return apns_error(403, "BadEnvironmentKeyIdInToken")
        signed = jwt.decode_complete(provider_token, key.public_key(), ["ES256"], issuer=TEAM)
        assert time.time() - signed["payload"]["iat"] < 3600
        assert (headers["apns-topic"], headers["apns-push-type"]) == (TOPIC, "alert")
        assert re.fullmatch("[0-9a-f]+", token) and len(headers["apns-collapse-id"]) <= 64
        self.provider_tokens.add(provider_token)
        body = await request.json()
        push = {**request.path_params, "event_id": body["event_id"], "body": body}
        accepted = Response(headers={"apns-id": str(uuid.UUID(headers["apns-id"]))})
        return self._answer(push, accepted, apns_error(503, "ServiceUnavailable"))

    async def _oauth(self, request):
        form = await request.form()
        assert form["grant_type"] == "urn:ietf:params:oauth:grant-type:jwt-bearer"
        key, audience = self._google_key.public_key(), f"{self.url}/oauth"
        claims = jwt.decode(form["assertion"], key, ["RS256"], audience=audience)
        assert claims["scope"] == "https://www.googleapis.com/auth/firebase.messaging"
        assert claims["iss"] == "push@example.com" and claims["exp"] - claims["iat"] <= 3600
        if self.script["oauth"]:
            return self.script["oauth"].popleft()
        self.access_tokens.append(uuid.uuid4().hex)
        return JSONResponse({"access_token": self.access_tokens[-1], "expires_in": 3599})

    async def _fcm(self, request):
        if request.headers["authorization"].removeprefix("Bearer ") not in self.access_tokens:
            return fcm_error(401, "UNAUTHENTICATED")
        body = (await request.json())["message"]
        assert all(isinstance(value, str) for value in body["data"].values())
        assert re.fullmatch(r"\d+s", body["android"]["ttl"])
        push = {"token": body["token"], "event_id": body["data"]["event_id"], "body": body}
        accepted = JSONResponse({"name": f"projects/{PROJECT}/messages/1"})
        return self._answer(push, accepted, fcm_error(503, "UNAVAILABLE", "UNAVAILABLE"))

    def _answer(self, push, accepted, unavailable):
        self.requests.append(push)
        if self.down:
            return unavailable
        if answers := self.script[push["token"]]:
            return answers.popleft()
        self.arrived.append(push)
        return accepted

    @contextmanager
    def running(self):
        routes = {
            "/{environment}/3/device/{token}": self._apns,
            "/oauth": self._oauth,
            f"/v1/projects/{PROJECT}/messages:send": self._fcm,
        }
        app = Starlette(routes=[Route(*route, methods=["POST"]) for route in routes.items()])
        config = Config.from_mapping(
            bind=f"fd://{self._listener.detach()}",
            certfile=str(self.certificate),
            keyfile=str(self.folder / "tls.key"),
            graceful_timeout=0.1,
            loglevel="WARNING",
        )
        stop = threading.Event()
        server = serve(app, config, shutdown_trigger=lambda: asyncio.to_thread(stop.wait))
        thread = threading.Thread(target=asyncio.run, args=[server], daemon=True)
        thread.start()
        try:
            yield self
        finally:
            stop.set()
            thread.join()

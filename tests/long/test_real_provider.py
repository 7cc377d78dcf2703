"""Sign-in against npm's `oidc-provider`, by the flow that a phone uses."""

import base64
import hashlib
import shutil
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import pytest

from infra.local.programs import cached
from infra.local.server import free_port
from tests.support.api import bearer, problem, serve
from tests.support.profiles import PROFILE
from tests.support.waiting import eventually

pytestmark = pytest.mark.long

PACKAGE = "oidc-provider@9.16.1"
API = "https://api.example.com"
APP = {"client_id": "phone", "redirect_uri": "https://app.example.com/back"}
VERIFIER = "v" * 64


def install(folder):
    folder.mkdir()
    subprocess.run(["npm", "install", "--ignore-scripts", "--prefix", folder, PACKAGE], check=True)


def answers(url):
    with suppress(httpx.TransportError):
        return httpx.get(f"{url}/jwks", trust_env=False).is_success


@contextmanager
def provider(folder, algorithm):
    (folder / "node_modules").symlink_to(cached(PACKAGE, install) / "node_modules")
    script, port = shutil.copy(Path(__file__).with_name("oidc_provider.mjs"), folder), free_port()
    with subprocess.Popen(["node", script, str(port), algorithm]) as process:
        try:
            eventually(lambda: answers(f"http://127.0.0.1:{port}"), 60)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()


def sign_in(issuer, subject, resource=API):
    """The authorization code flow with PKCE. Returns the token endpoint's reply."""
    challenge = base64.urlsafe_b64encode(hashlib.sha256(VERIFIER.encode()).digest())
    request = APP | {
        "response_type": "code",
        "scope": "openid api",
        "resource": resource,
        "code_challenge": challenge.decode().rstrip("="),
        "code_challenge_method": "S256",
    }
    with httpx.Client(base_url=issuer, trust_env=False) as browser:
        reply = browser.get("/auth", params=request)
        for form in ({"prompt": "login", "login": subject}, {"prompt": "consent"}):
            answered = browser.post(reply.headers["location"], data=form)
            reply = browser.get(answered.headers["location"])
        code = httpx.URL(reply.headers["location"]).params["code"]
        grant = {"grant_type": "authorization_code", "code": code, "code_verifier": VERIFIER}
        return browser.post("/token", data=APP | grant).raise_for_status().json()


@pytest.mark.parametrize("algorithm", ["RS256", "PS256", "ES256", "EdDSA"])
def test_its_tokens_sign_people_and_admins_in(settings, tmp_path, algorithm, caplog):
    with provider(tmp_path, algorithm) as issuer:
        oidc = {
            "oidc_issuer": issuer,
            "oidc_audience": f"{API}, phone",
            "oidc_admin_claim": "realm_access.roles=admin",
        }
        with serve(settings.model_copy(update=oidc), worker=False) as api:
            ada, boss = sign_in(issuer, "ada"), sign_in(issuer, "boss")
            made = api.put("/profile", json=PROFILE, headers=bearer(ada["access_token"]))
            assert api.get("/profile", headers=bearer(ada["id_token"])).json() == made.json()
            for tokens, status in ((ada, 403), (boss, 200)):
                reply = api.get("/admin/reports", headers=bearer(tokens["access_token"]))
                assert reply.status_code == status
            stray = bearer(sign_in(issuer, "ada", "https://other.example.com")["access_token"])
            assert problem(api.get("/profile", headers=stray)) == (401, "unauthenticated")
            assert "https://other.example.com" in caplog.text

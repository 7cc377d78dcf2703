"""Sign-in with our own tokens, and with those of a stand-in OpenID Connect provider."""

import json
import threading
import time
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from pydantic import ValidationError
from typer.testing import CliRunner

from infra.settings import Settings
from matchdeck.cli.main import app
from serving.auth import authenticator, provider, tokens
from serving.auth.claims import satisfies
from tests.support.api import bearer, problem, serve
from tests.support.profiles import PROFILE
from tests.support.waiting import eventually

KEYS = {
    "old": ("RS256", rsa.generate_private_key(65537, 2048)),
    "new": ("ES256", ec.generate_private_key(ec.SECP256R1())),
    "bare": ("PS256", rsa.generate_private_key(65537, 2048)),
    "shared": ("HS512", b"a published secret" * 4),
}
SIGNED_IN = (404, "no_profile")
REFUSED = (401, "unauthenticated")


def public_jwk(name):
    algorithm, key = KEYS[name]
    public = key if isinstance(key, bytes) else key.public_key()
    jwk = jwt.get_algorithm_by_name(algorithm).to_jwk(public, as_dict=True)
    return jwk | {"kid": name} | ({} if name == "bare" else {"alg": algorithm})


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        issuer = self.server
        issuer.fetches += self.path == "/keys"
        documents = {
            "/.well-known/openid-configuration": {"jwks_uri": f"{issuer.url}/keys"},
            "/keys": {"keys": [public_jwk(name) for name in issuer.published]},
        }
        self.send_response(500 if issuer.is_down else 200)
        self.end_headers()
        self.wfile.write(json.dumps(documents[self.path]).encode())


class Issuer(ThreadingHTTPServer):
    published, is_down, fetches = ("old", "shared", "bare"), False, 0

    @property
    def url(self):
        return f"http://127.0.0.1:{self.server_port}"

    def token(self, key="old", kid=None, algorithm=None, **changes):
        claims = {"iss": self.url, "aud": "ios", "sub": "auth0|ada", "exp": time.time() + 600}
        claims = {name: value for name, value in (claims | changes).items() if value is not None}
        usual, private = KEYS[key]
        return jwt.encode(claims, private, algorithm or usual, {"kid": kid or key})


@pytest.fixture
def issuer():
    with Issuer(("127.0.0.1", 0), Handler) as issuer:
        threading.Thread(target=issuer.serve_forever, args=[0.01], daemon=True).start()
        yield issuer
        issuer.shutdown()


@pytest.fixture
def api(settings, issuer):
    oidc = {"oidc_issuer": issuer.url, "oidc_audience": "android, ios"}
    with serve(settings.model_copy(update=oidc), worker=False) as api:
        yield api


def outcome(api, token):
    return problem(api.get("/profile", headers=bearer(token)))


def test_a_social_account_signs_up_exports_and_deletes(api, issuer):
    headers = bearer(issuer.token())
    assert api.put("/profile", json=PROFILE, headers=headers).status_code == 200
    assert api.get("/profile/export", headers=headers).json()["account"]["subject"] == "auth0|ada"
    assert api.delete("/profile", headers=headers).status_code == 204
    assert problem(api.get("/profile", headers=headers)) == (404, "no_profile")


def test_every_flaw_in_a_token_is_refused(api, issuer, settings, tmp_path):
    good = jwt.decode(issuer.token(), options={"verify_signature": False})
    flawed = {
        "another issuer": issuer.token(iss="https://example.com"),
        "another audience": issuer.token(aud="web"),
        "no audience": issuer.token(aud=None),
        "another app's": issuer.token(aud=None, azp="web"),
        "our app's, for another API": issuer.token(aud="web", azp="ios"),
        "not its key's algorithm": issuer.token(algorithm="PS256"),
        "not its key's type": issuer.token("new", kid="bare"),
        "just expired": issuer.token(exp=time.time() - 1),
        "no expiry": issuer.token(exp=None),
        "not yet valid": issuer.token(nbf=time.time() + 500),
        "no subject": issuer.token(sub=None),
        "empty subject": issuer.token(sub=""),
        "NUL in the subject": issuer.token(sub="a\0"),
        "unpublished key": issuer.token("new"),
        "another key's id": issuer.token("new", kid="old"),
        "published secret": issuer.token("shared"),
        "unsigned": jwt.encode(good, None, "none", {"kid": "old"}),
        "too long": issuer.token(padding="x" * 9000),
        "another installation's": tokens.issue(Settings(home=tmp_path), "ada"),
        "ours, expired": tokens.issue(settings, "ada", lifetime=timedelta(seconds=-1)),
        "garbage": "a.b.c",
    }
    assert outcome(api, issuer.token()) == outcome(api, tokens.issue(settings, "ada")) == SIGNED_IN
    assert [name for name, token in flawed.items() if outcome(api, token) != REFUSED] == []


def test_a_key_needs_no_algorithm_and_a_token_for_our_app_no_audience(api, issuer):
    for token in (
        issuer.token("bare"),
        issuer.token("bare", algorithm="RS512"),
        issuer.token(aud=None, azp="ios"),
        issuer.token(aud=["web", "ios"]),
    ):
        assert outcome(api, token) == SIGNED_IN


def test_a_refusal_logs_its_reason_once_and_never_the_token(api, issuer, caplog):
    tokens = [issuer.token(aud="web", sub=subject) for subject in "ab"]
    assert [outcome(api, token) for token in tokens] == [REFUSED] * 2
    assert caplog.text.count("its aud, 'web', is not our audience") == 1
    assert not any(part in caplog.text for part in tokens[0].split("."))


@pytest.mark.parametrize(
    ("rule", "admins", "others"),
    [
        ("admin", {"admin": True}, {"admin": "false"}),
        ("admin=true", {"admin": True}, {"admin": False}),
        ("admin=true", {"admin": "true"}, {"admin": 1}),
        ("level=9", {"level": 9}, {"level": 99}),
        ("scope=admin", {"scope": "openid admin"}, {"scope": "administer"}),
        ("role=admin", {"role": "admin"}, {"role": "not admin"}),
        ("realm.roles=admin", {"realm": {"roles": ["a", "admin"]}}, {"realm": ["roles", "admin"]}),
        ("app.is_admin", {"app": {"is_admin": True}}, {"is_admin": True}),
        ("https://a.com/roles=admin", {"https://a.com/roles": ["admin"]}, {"roles": ["admin"]}),
        ("access.my.app.roles=admin", {"access": {"my.app": {"roles": ["admin"]}}}, {"access": 1}),
    ],
)
def test_the_shapes_that_providers_give_an_admin_claim(rule, admins, others):
    assert [satisfies(claims, rule) for claims in (admins, others, {})] == [True, False, False]


def test_a_remembered_token_still_expires(api, issuer):
    assert outcome(api, issuer.token()) == SIGNED_IN
    token = issuer.token(exp=time.time() + 1.5)
    assert outcome(api, token) == SIGNED_IN
    eventually(lambda: outcome(api, token) == REFUSED)


def test_keys_are_fetched_once_whatever_tokens_ask_for(api, issuer, monkeypatch):
    monkeypatch.setattr(provider, "FETCHES_APART_S", 600)
    for number in range(5):
        assert outcome(api, issuer.token(sub=str(number))) == SIGNED_IN
        assert outcome(api, issuer.token(kid=str(number))) == REFUSED
    assert issuer.fetches == 1


def test_a_new_key_works_and_a_withdrawn_one_stops(api, issuer, monkeypatch):
    monkeypatch.setattr(provider, "FETCHES_APART_S", 0)
    old = issuer.token()
    assert outcome(api, old) == SIGNED_IN
    issuer.published = ["new"]
    assert outcome(api, issuer.token("new")) == SIGNED_IN
    assert outcome(api, old) == REFUSED


def test_a_withdrawn_key_stops_even_if_no_new_token_comes(api, issuer, monkeypatch):
    monkeypatch.setattr(provider, "FETCHES_APART_S", 0)
    monkeypatch.setattr(provider, "KEYS_LAST_S", 0)
    monkeypatch.setattr(authenticator, "REMEMBERED_S", 0.1)
    token = issuer.token()
    assert outcome(api, token) == SIGNED_IN
    issuer.published = ["new"]
    eventually(lambda: outcome(api, token) == REFUSED)


def test_an_outage_of_the_provider_signs_nobody_out(api, issuer, monkeypatch):
    monkeypatch.setattr(provider, "FETCHES_APART_S", 0)
    monkeypatch.setattr(provider, "KEYS_LAST_S", 0)
    issuer.is_down = True
    assert outcome(api, issuer.token()) == (503, "unavailable")
    issuer.is_down = False
    assert outcome(api, issuer.token()) == SIGNED_IN
    issuer.is_down = True
    assert outcome(api, issuer.token(sub="grace")) == SIGNED_IN


@pytest.mark.settings(oidc_admin_claim="cognito:groups=moderators")
def test_only_the_configured_claim_makes_an_admin(api, issuer):
    claims = [
        {"cognito:groups": ["staff", "moderators"]},
        {"cognito:groups": "ex-moderators"},
        {"admin": True},
    ]
    replies = [api.get("/admin/reports", headers=bearer(issuer.token(**c))) for c in claims]
    assert [reply.status_code for reply in replies] == [200, 403, 403]


@pytest.mark.parametrize(
    "values",
    [
        {"signing_key": "short"},
        {"oidc_issuer": "https://example.com"},
        {"oidc_issuer": "http://example.com", "oidc_audience": "ios"},
        {"oidc_jwks_url": "http://localhost.example.com/keys"},
    ],
)
def test_unsafe_settings_are_refused(values):
    with pytest.raises(ValidationError):
        Settings(**values)


def test_the_command_signs_with_a_key_that_machines_can_share(tmp_path):
    key = "k" * 32
    env = {"MATCHDECK_HOME": str(tmp_path), "MATCHDECK_SIGNING_KEY": key}
    lines = CliRunner().invoke(app, ["token", "ada", "grace", "--admin"], env=env).stdout.split()
    claims = [tokens.verify(line, key) for line in lines]
    assert [(c["sub"], c["admin"]) for c in claims] == [("ada", True), ("grace", True)]
    assert list(tmp_path.iterdir()) == []

"""The moderation page in Chromium, by keyboard alone."""

import base64
import hashlib
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from playwright.sync_api import expect

from serving.auth import tokens
from tests.support.api import bearer, problem, serve
from tests.support.chat import Side
from tests.support.photos import upload
from tests.support.profiles import MINOR, sign_up
from tests.support.safety import come_back, report
from tests.support.swiping import swipe

MARKUP = '<img src=x onerror="document.title=1"> & <b>bold</b>'
ARABIC = "مرحبا، كيف حالك؟"
KEY = ec.generate_private_key(ec.SECP256R1())


class Provider(BaseHTTPRequestHandler):
    """Signs anyone in as a moderator, by the code flow with PKCE."""

    def do_GET(self):
        url, issuer = urlsplit(self.path), f"http://127.0.0.1:{self.server.server_port}"
        if url.path == "/authorize":
            self.server.asked = asked = dict(parse_qsl(url.query))
            answer = urlencode({"code": "the code", "state": asked["state"]})
            self.reply({}, 302, Location=f"{asked['redirect_uri']}?{answer}")
        elif url.path == "/keys":
            self.reply({"keys": [jwt.algorithms.ECAlgorithm.to_jwk(KEY.public_key(), True)]})
        else:
            paths = {"jwks_uri": "keys", "authorization_endpoint": "authorize"}
            paths["token_endpoint"] = "token"
            self.reply({name: f"{issuer}/{path}" for name, path in paths.items()})

    def do_POST(self):
        sent = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        digest = hashlib.sha256(sent["code_verifier"].encode()).digest()
        proof = base64.urlsafe_b64encode(digest).rstrip(b"=").decode()
        asked = self.server.asked
        assert (sent["code"], proof) == ("the code", asked["code_challenge"])
        assert (sent["redirect_uri"], "S256") == (
            asked["redirect_uri"],
            asked["code_challenge_method"],
        )
        claims = {"iss": f"http://127.0.0.1:{self.server.server_port}", "aud": sent["client_id"]}
        claims |= {"sub": "mo", "admin": True, "exp": time.time() + 600}
        self.reply({"access_token": "opaque", "id_token": jwt.encode(claims, KEY, "ES256")})

    def reply(self, body, status=200, **headers):
        self.send_response(status)
        for name, value in {"Access-Control-Allow-Origin": "*", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


@pytest.fixture
def issuer():
    with ThreadingHTTPServer(("127.0.0.1", 0), Provider) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def visit(tabs, api, query=""):
    page = tabs.new_page()
    reply = page.goto(f"{api.base_url.copy_with(path='/moderation')}{query}")
    assert "default-src 'none'" in reply.headers["content-security-policy"]
    return page


def enter(page, text):
    page.keyboard.insert_text(text)
    page.keyboard.press("Enter")


def tab_to(page, name):
    button = page.get_by_role("button", name=name)
    expect(button).to_be_visible()
    for _ in range(40):
        if button.evaluate("node => node === document.activeElement"):
            return page.keyboard.press("Enter")
        page.keyboard.press("Tab")
    raise AssertionError(f"Tab does not reach {name}")


def test_a_moderator_clears_the_queue_and_text_stays_text(tabs, api, settings, world, admin):
    ada, eve = world.person(), world.person()
    bob = sign_up(api, settings, "bob", name=MARKUP, bio=ARABIC, interests=["<i>jazz"])
    upload(api, bob)
    answer = "UPDATE profiles SET attributes = jsonb_build_object('motto', %s::text) WHERE id = %s"
    world.db.execute(answer, [MARKUP, bob.id])
    swipe(api, bob, ada, "super")
    match = swipe(api, ada, bob).json()["match_id"]
    Side(api, ada, match).say("How old are you?")
    Side(api, bob, match).say(MARKUP)
    Side(api, eve, world.match(ada, eve)).say("pay by moneygram")
    cat = sign_up(api, settings, "cat", bio=f"{MARKUP} western union")
    report(api, ada, bob, {"reason": "underage", "details": MARKUP})
    report(api, eve, cat, {"reason": MARKUP})

    page = visit(tabs, api)
    case, person, status = (page.locator(f"#{part}") for part in ("case", "person", "status"))
    expect(page.get_by_label("Admin token")).to_be_focused()
    enter(page, ada.token)
    expect(status).to_have_text("This route is for admins.")
    page.keyboard.press("Control+a")
    enter(page, tokens.issue(settings, "mo", admin=True))

    expect(case.locator("h2")).to_have_text("Report: underage")
    expect(case.locator(".reported .passage")).to_have_text(MARKUP)
    expect(person.locator("h4")).to_contain_text(MARKUP)
    expect(person.locator(".passage:dir(rtl)")).to_have_text(ARABIC)
    expect(person.get_by_alt_text("Photo 1")).not_to_have_js_property("naturalWidth", 0)
    assert not page.locator("main b, main i, main img[src=x]").count()

    for part in ("photo 1", "bio", "motto"):
        tab_to(page, f"Remove {part}")
        expect(status).to_have_text(f"Removed {part}.")
    expect(case.get_by_alt_text("Photo 1")).to_have_count(2)  # at the report, and at his super like
    page.keyboard.press("u")
    expect(case.locator("h2")).to_have_text("Held message: term")
    assert problem(api.get("/profile", headers=bob.headers)) == (403, "suspended")

    expect(person).to_contain_text(eve.subject)
    page.keyboard.press("b")
    enter(page, "a scam")
    expect(person).to_contain_text("Banned: a scam")
    page.keyboard.press("u")
    expect(case.locator(".passage")).to_have_text(f"{MARKUP} western union")
    page.keyboard.press("j")
    expect(case.locator("h2")).to_have_text(f"Report: {MARKUP}")
    page.keyboard.press("d")
    expect(case.locator("h2")).to_have_text("Held bio: term")
    page.keyboard.press("d")
    expect(case).to_have_text("Nothing is waiting.")

    page.keyboard.press("/")
    enter(page, "bob")
    tab_to(page, "Lift suspension")
    expect(status).to_have_text("Lifted.")
    assert page.title() == "Moderation"
    log = api.get("/admin/audit", headers=admin).json()["entries"]
    assert [entry["action"] for entry in reversed(log)] == [
        *("remove_photo", "remove_bio", "remove_attributes.motto", "resolve", "suspend", "ban"),
        *("reject_message", "resolve", "release_content", "unsuspend"),
    ]


def test_signing_in_through_the_provider(tabs, settings, world, issuer):
    oidc = {"oidc_issuer": issuer, "oidc_audience": "app", "moderation_client_id": "desk"}
    with serve(settings.model_copy(update=oidc), worker=False) as api:
        old = world.person()
        report(api, world.person(), old)
        come_back(api, world, old)
        api.put("/profile", json=MINOR, headers=bearer(tokens.issue(settings, "kim")))

        page = visit(tabs, api, "?code=planted&state=planted")
        expect(page.locator("#status")).to_contain_text("did not start here")
        tab_to(page, "Use your identity provider")
        expect(page.locator("#person")).to_contain_text("New account since")
        assert "code" not in page.url

        page.keyboard.press("/")
        enter(page, "kim")
        tab_to(page, "Clear the age refusal")
        expect(page.locator("#status")).to_have_text("They can sign up now.")
        assert world.value("SELECT admin FROM audit_log") == "mo"

        tab_to(page, "Sign out")
        expect(page.get_by_label("Admin token")).to_be_visible()

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from serving.app import create_app
from serving.core import bodies
from serving.core.problems import Invalid
from serving.matches import marks
from tests.support.api import problem

PROBLEM = "application/problem+json"


@given(depth=st.integers(1, 2 * bodies.MAX_DEPTH), text=st.text('[]{}"\\x', max_size=80))
def test_nesting_is_counted_outside_strings_only(depth, text):
    value = text
    for level in range(depth):
        value = [text, value] if level % 2 else {text: value}
    body = json.dumps(value).encode()
    if depth <= bodies.MAX_DEPTH:
        bodies.check_depth(body)
    else:
        with pytest.raises(Invalid):
            bodies.check_depth(body)


def test_bodies_past_the_limits_are_refused(api, world):
    headers = world.person().headers | {"Content-Type": "application/json"}
    large = b" " * (bodies.MAX_BYTES + 1)
    for path in ("/swipes", "/users/1/report"):
        for content in (large, iter([large[:100], large[100:]])):  # declared, and chunked
            assert problem(api.post(path, content=content, headers=headers)) == (413, "too_large")
        deep = api.post(path, content=b"[" * 100_000, headers=headers)
        assert problem(deep) == (422, "invalid_request")
        assert "nested" in deep.json()["detail"]
    upload = api.post(
        "/profile/photos", files={"file": bytes(22 << 20)}, headers=world.person().headers
    )
    assert upload.status_code == 413


def test_every_reply_has_a_request_id(api):
    assert api.get("/nowhere", headers={"X-Request-Id": "a-1"}).headers["X-Request-Id"] == "a-1"
    made = [
        api.get("/likes", headers={"X-Request-Id": "a b"}).headers["X-Request-Id"] for _ in "ab"
    ]
    assert made[0] != made[1] and all(re.fullmatch("[0-9a-f]{16}", each) for each in made)


def test_a_bug_is_a_500_that_tells_the_caller_nothing(api, world, monkeypatch, caplog):
    monkeypatch.setitem(marks.SQL, "mark", "SELECT secret")
    reply = api.get("/matches", headers=world.person().headers)
    assert problem(reply) == (500, "internal_error")
    assert "secret" not in reply.text
    assert "/matches failed" in caplog.text


def test_every_route_declares_its_problems(settings):
    document = create_app(settings).openapi()
    operations = [each for path in document["paths"].values() for each in path.values()]
    assert len(operations) > 20
    for responses in (operation["responses"] for operation in operations):
        failures = {status: list(r["content"]) for status, r in responses.items() if status >= "4"}
        assert failures == {status: [PROBLEM] for status in [*failures, "4XX", "5XX"]}
    assert "HTTPValidationError" not in json.dumps(document)

"""Schemathesis calls every route with what our OpenAPI document allows, and with much else."""

from urllib.parse import urlencode

import hypothesis
import pytest
import schemathesis
from hypothesis import strategies as st
from schemathesis import GenerationMode, checks

from serving.auth import tokens
from tests.support.api import bearer
from tests.support.routes import ROUTES
from tests.support.scene import Scene

CHECKS = [
    checks.not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]


@pytest.mark.parametrize("examples", [6, pytest.param(50, marks=pytest.mark.long)])
def test_no_request_gets_a_5xx_or_a_reply_outside_the_schema(api, settings, world, redis, examples):
    scene = Scene(api, world)
    schema = schemathesis.openapi.from_url(str(api.base_url.join("/openapi.json")))
    headers = bearer(tokens.issue(settings, scene.ada.subject, admin=True))
    statuses = {}

    def fuzz(route):
        method, path = route.name.split()
        operation = schema[f"/api/v1{path}"][method]
        cases = st.one_of(operation.as_strategy(generation_mode=mode) for mode in GenerationMode)

        @hypothesis.settings(max_examples=examples, phases=[hypothesis.Phase.generate])
        @hypothesis.given(cases, st.booleans())
        def check(case, names_real_things):
            if names_real_things:  # random ids alone would never get past a 404
                values = scene.values | {"target_id": scene.neighbour.id}
                case.path_parameters = {name: values[name] for name in case.path_parameters}
            # Past 64 KiB a URL never reaches the app: the HTTP parser answers, in plain text.
            hypothesis.assume(
                len(urlencode(case.query or {}, doseq=True, errors="replace")) < 60_000
            )
            redis.flushdb()  # or rate limits would answer for the routes
            reply = case.call_and_validate(headers=headers, checks=CHECKS)
            statuses.setdefault(route.name, set()).add(reply.status_code)

        check()

    for route in ROUTES:
        fuzz(route)
    assert len(statuses) == len(ROUTES)
    assert sum(min(seen) < 300 for seen in statuses.values()) > len(ROUTES) / 2

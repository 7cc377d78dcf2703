import asyncio
import time
from contextlib import aclosing
from datetime import UTC, datetime
from email.utils import formatdate
from uuid import uuid4

import pytest
from pydantic import ValidationError
from starlette.responses import JSONResponse, Response

from infra.settings import Settings
from serving.notifications import apns
from serving.notifications.providers import configured
from serving.notifications.push import Push
from tests.support.push import SANDBOX_KEY_ID, apns_error, fcm_error

TOKEN = "ab12" * 16
BAD_TOKEN = "The registration token is not a valid FCM registration token"
APNS_FAULTS_OF_OURS = {
    400: "BadCollapseId BadExpirationDate BadMessageId BadPriority BadTopic DeviceTokenNotForTopic"
    " DuplicateHeaders InvalidPushType MissingDeviceToken MissingTopic PayloadEmpty"
    " TopicDisallowed",
    403: "BadCertificate BadCertificateEnvironment Forbidden InvalidProviderToken"
    " MissingProviderToken UnrelatedKeyIdInToken BadEnvironmentKeyIdInToken",
    404: "BadPath",
    405: "MethodNotAllowed",
    413: "PayloadTooLarge",
}


def send(providers, platform, *answers, at_once=0, environment="production", **more):
    """Through one client: a push for each scripted answer in turn, then some all at once."""
    providers.script[TOKEN].extend(answers)

    async def run():
        async with aclosing(
            configured(Settings(**providers.settings, **more))[platform]()
        ) as client:
            push = Push(uuid4(), "match", TOKEN, environment, 1)
            results = [await client.send(push) for _ in answers]
            return results + await asyncio.gather(*(client.send(push) for _ in range(at_once)))

    return asyncio.run(run())


def summary(results):
    return [(each.outcome, round(each.wait), each.invalid_since is not None) for each in results]


@pytest.mark.parametrize("environment", ["production", "sandbox"])
def test_apns_sends_under_one_provider_token(providers, environment):
    results = send(providers, "apns", at_once=30, environment=environment)
    assert summary(results) == [("sent", 0, False)] * 30
    assert {push["environment"] for push in providers.arrived} == {environment}
    assert len(providers.provider_tokens) == 1


def test_apns_takes_a_key_for_each_environment(providers):
    providers.sandbox_has_own_key = True
    file = providers.folder / "sandbox.p8"
    second = {"apns_sandbox_key_file": file, "apns_sandbox_key_id": SANDBOX_KEY_ID}
    assert send(providers, "apns", at_once=1, environment="sandbox")[0].outcome == "dead"
    for environment in ("production", "sandbox"):
        (result,) = send(providers, "apns", at_once=1, environment=environment, **second)
        assert result.outcome == "sent"


def test_apns_renews_an_old_provider_token(providers, monkeypatch):
    monkeypatch.setattr(apns, "RENEW_SECONDS", -1)
    send(providers, "apns", at_once=2)
    assert len(providers.provider_tokens) == 2


def test_apns_renews_an_expired_provider_token_but_not_again_and_again(providers):
    results = send(providers, "apns", *[apns_error(403, "ExpiredProviderToken")] * 3, at_once=1)
    assert [result.outcome for result in results] == ["retry", "retry", "retry", "sent"]
    assert len(providers.provider_tokens) == 2


def test_apns_faults_of_ours_are_not_retried_and_retire_nothing(providers):
    faults = [(s, name) for s, names in APNS_FAULTS_OF_OURS.items() for name in names.split()]
    results = send(providers, "apns", *(apns_error(*fault) for fault in faults))
    assert summary(results) == [("dead", 0, False)] * len(faults)
    assert [result.reason for result in results] == [f"{s} {name}" for s, name in faults]


def test_apns_other_errors(providers):
    cases = {
        apns_error(410, "Unregistered", timestamp=1_700_000_000_500): ("dropped", 0, True),
        apns_error(410, "ExpiredToken", timestamp=1_700_000_000_500): ("dropped", 0, True),
        apns_error(400, "BadDeviceToken"): ("dropped", 0, True),
        apns_error(400, "IdleTimeout"): ("retry", 0, False),
        apns_error(429, "TooManyRequests"): ("retry", 0, False),
        apns_error(429, "TooManyProviderTokenUpdates"): ("retry", 0, False),
        apns_error(500, "InternalServerError"): ("retry", 900, False),
        apns_error(503, "ServiceUnavailable"): ("retry", 900, False),
        apns_error(503, "Shutdown"): ("retry", 900, False),
        Response("<html>", 502): ("retry", 900, False),
        Response("<html>", 410): ("dead", 0, False),
    }
    results = send(providers, "apns", *cases)
    assert summary(results) == list(cases.values())
    assert results[0].invalid_since == datetime(2023, 11, 14, 22, 13, 20, 500_000, UTC)


def test_fcm_sends_under_one_access_token(providers):
    assert summary(send(providers, "fcm", at_once=30)) == [("sent", 0, False)] * 30
    assert len(providers.access_tokens) == 1


def test_fcm_errors(providers):
    invalid, quota = (400, "INVALID_ARGUMENT"), (429, "RESOURCE_EXHAUSTED", "QUOTA_EXCEEDED")
    cases = {
        fcm_error(404, "NOT_FOUND", "UNREGISTERED"): ("dropped", 0, True),
        fcm_error(*invalid, "INVALID_ARGUMENT", "message.token"): ("dropped", 0, True),
        fcm_error(*invalid, field="message.data[0].value"): ("dead", 0, False),
        fcm_error(*invalid, "INVALID_ARGUMENT"): ("dead", 0, False),
        fcm_error(*invalid, "INVALID_ARGUMENT", message=BAD_TOKEN): ("dropped", 0, True),
        fcm_error(*invalid, "INVALID_ARGUMENT", message="Message is too big"): ("dead", 0, False),
        fcm_error(404, "NOT_FOUND"): ("dead", 0, False),
        fcm_error(403, "PERMISSION_DENIED", "SENDER_ID_MISMATCH"): ("dead", 0, False),
        fcm_error(401, "UNAUTHENTICATED", "THIRD_PARTY_AUTH_ERROR"): ("dead", 0, False),
        fcm_error(*quota): ("retry", 60, False),
        fcm_error(*quota, headers={"Retry-After": "300"}): ("retry", 300, False),
        fcm_error(*quota, headers={"Retry-After": "soon"}): ("retry", 60, False),
        fcm_error(500, "INTERNAL", "INTERNAL"): ("retry", 0, False),
        fcm_error(500, "UNKNOWN", "UNSPECIFIED_ERROR"): ("retry", 0, False),
        fcm_error(503, "UNAVAILABLE", headers={"Retry-After": "45"}): ("retry", 45, False),
        Response("<html>", 502): ("retry", 0, False),
    }
    assert summary(send(providers, "fcm", *cases)) == list(cases.values())
    assert len(providers.access_tokens) == 1


def test_fcm_reads_retry_after_as_a_date(providers):
    headers = {"Retry-After": formatdate(time.time() + 3600, usegmt=True)}
    (result,) = send(providers, "fcm", fcm_error(429, "RESOURCE_EXHAUSTED", headers=headers))
    assert 3000 < result.wait <= 3600


def test_fcm_replaces_a_revoked_access_token(providers):
    results = send(providers, "fcm", fcm_error(401, "UNAUTHENTICATED"), at_once=1)
    assert [result.outcome for result in results] == ["retry", "sent"]
    assert len(providers.access_tokens) == 2


def test_fcm_retries_after_an_oauth_failure(providers):
    providers.script["oauth"].append(JSONResponse({"error": "invalid_grant"}, 400))
    first, second = send(providers, "fcm", at_once=2)
    assert (first.outcome, first.reason, second.outcome) == ("retry", "OAuth 400", "sent")


def test_half_of_the_apns_settings_is_refused(providers):
    with pytest.raises(ValidationError, match="set all of"):
        Settings(**providers.settings | {"apns_topic": ""})

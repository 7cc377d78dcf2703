"""An app's own report reasons."""

from tests.support.api import serve
from tests.support.app_files import with_app_file

REASONS = "[report_reasons]\nspam = {}\nthreat = {grave = true}"


def test_only_the_apps_reasons_and_under_age_are_accepted(settings, world):
    ann, bob = world.person(), world.person()
    with serve(with_app_file(settings, REASONS), worker=False) as api:
        rude, *others = (
            api.post(f"/users/{bob.id}/report", json={"reason": reason}, headers=ann.headers)
            for reason in ("rude", "threat", "underage")
        )
    assert rude.status_code == 422 and "spam, threat" in rude.json()["detail"]
    assert all(reply.is_success for reply in others)

"""A client that `openapi-python-client` generates from /openapi.json runs the whole journey."""

import importlib
import json
import subprocess
import sys
from collections import Counter
from datetime import date
from io import BytesIO

import httpx
import pytest

from infra.local.programs import cached
from infra.settings import Settings
from serving.app import create_app
from serving.auth import tokens
from tests.support.chat import expect, listening
from tests.support.photos import SMALL_JPEG
from tests.support.profiles import PROFILE
from tests.support.world import Person

GENERATOR = "openapi-python-client==0.29.1"  # kept apart, since it needs an older Typer
OPTIONS = {"post_hooks": [], "content_type_overrides": {"image/jpeg": "application/octet-stream"}}


def install(folder):
    uv = [sys.executable, "-m", "uv", "--quiet"]
    subprocess.run([*uv, "venv", folder], check=True)
    subprocess.run([*uv, "pip", "install", "--python", folder, GENERATOR], check=True)


@pytest.fixture
def generated(api, tmp_path, monkeypatch):
    """Imports a module of the client."""
    (tmp_path / "openapi.json").write_text(api.get(api.base_url.join("/openapi.json")).text)
    (tmp_path / "options.json").write_text(json.dumps(OPTIONS))
    program = cached(GENERATOR.replace("==", "-"), install) / "bin" / "openapi-python-client"
    files = ["--path=openapi.json", "--config=options.json", "--output-path=generated"]
    command = [program, "generate", "--meta=none", "--fail-on-warning", *files]
    subprocess.run(command, cwd=tmp_path, check=True)
    monkeypatch.syspath_prepend(tmp_path)
    return lambda name: importlib.import_module(f"generated.{name}")


def test_operation_ids_are_short_and_unique():
    paths = create_app(Settings()).openapi()["paths"]
    ids = Counter(each["operationId"] for path in paths.values() for each in path.values())
    assert [name for name, uses in ids.items() if uses > 1 or len(name) > 25] == []


def test_the_whole_journey(api, settings, generated):
    models, types = generated("models"), generated("types")

    def phone(subject):
        token = tokens.issue(settings, subject)
        client = generated("client").AuthenticatedClient(str(api.base_url.join("/")), token)

        def call(operation, *path, **values):
            reply = generated(f"api.{operation}").sync_detailed(*path, client=client, **values)
            return reply.parsed

        me = call("profile.save_profile", body=models.ProfileIn.from_dict(PROFILE))
        assert me.birth_date == date(1995, 6, 15)
        return call, Person(int(me.user_id), subject, token)

    (ann, as_ann), (bob, as_bob) = phone("ann"), phone("bob")
    file = types.File(BytesIO(SMALL_JPEG), "me.jpg", "image/jpeg")
    bob("photos.add_photo", body=models.AddPhotoBody(file=file))
    bob("devices.register_device", "ab12", body=models.Device(models.DevicePlatform.APNS))

    (card,) = ann("deck.read_deck").cards
    link = dict(httpx.URL(card.photos[0].url).params)
    size = models.ReadPhotoSize.CARD
    photo = ann("photos.read_photo", card.photos[0].photo_id, size, **link)
    assert photo.payload.read(2) == b"\xff\xd8"
    like = models.SwipeIn(card.user_id, models.SwipeInDecision.LIKE)
    assert not ann("swipes.swipe", body=like).matched
    (admirer,) = bob("swipes.list_likes").cards
    back = models.BatchIn([models.Action(admirer.user_id, models.ActionDecision.SUPER)])
    (outcome,) = bob("swipes.replay_swipes", body=back).results
    match = outcome.match_id

    with listening(api, as_bob) as socket:
        sent = ann("chat.send_message", match, body=models.MessageIn("hello", "1"))
        assert models.MessageEvent.from_dict(expect(socket, "message")).sent_at == sent.sent_at
    assert bob("notifications.get_badges").unread_messages == 1
    assert [each.text for each in bob("chat.list_messages", match).messages] == ["hello"]
    assert bob("chat.mark_read", match, body=models.ReadIn(sent.seq)).unread == 0
    inbox = ann("matches.list_matches")
    assert (inbox.matches[0].user.user_id, inbox.matches[0].their_read_seq) == (str(as_bob.id), 1)

    report = models.ReportIn.from_dict({"reason": "spam"})
    assert bob("safety.report", str(as_ann.id), body=report).report_id
    assert ann("matches.list_matches", since=inbox.since).closed == [match]
    assert ann("matches.get_match", match).code == "not_found"
    assert [each.text for each in ann("profile.export_data").messages] == ["hello"]
    ann("profile.delete_profile")
    assert ann("profile.read_profile").code == "no_profile"

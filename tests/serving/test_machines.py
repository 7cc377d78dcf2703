import shutil

import pytest

from infra.errors import MatchdeckError
from serving import machines
from tests.support.commands import failure, run

KEY = "k" * 32


def check(db, settings, **changes):
    machine = settings.model_copy(update=changes)
    machines.check_signing_key(db, machine)
    machines.check_photo_folder(db, machine)


def test_a_second_machine_with_default_settings_does_not_start(settings, db, tmp_path):
    check(db, settings)
    second = settings.model_copy(update={"home": tmp_path})
    assert "MATCHDECK_SIGNING_KEY" in failure(run(second, "serve", "--port", "0"))
    with pytest.raises(MatchdeckError, match="MATCHDECK_PHOTO_STORE_URL"):
        check(db, second, signing_key=(settings.home / "secrets" / "tokens").read_text())
    check(db, settings)


def test_machines_that_share_a_key_and_a_bucket_or_a_folder_start(settings, db, tmp_path):
    check(db, settings)
    check(db, settings, home=shutil.copytree(settings.home, tmp_path / "moved"))
    check(db, settings, home=tmp_path / "bucket", signing_key=KEY, photo_store_url="s3://photos")
    shutil.copytree(settings.home / "photos", tmp_path / "mounted" / "photos")
    check(db, settings, home=tmp_path / "mounted", signing_key=KEY)


def test_a_lost_home_can_be_given_up(settings, db, tmp_path):
    check(db, settings)
    assert run(settings, "migrate", "--new-home").returncode == 0
    check(db, settings, home=tmp_path)

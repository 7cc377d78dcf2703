import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest
from PIL import Image

from infra.store import photos
from serving.photos import links
from serving.photos.album import MAX_PHOTOS
from tests.support.api import problem, serve
from tests.support.photos import encode, fetch, upload
from tests.support.s3 import s3_server
from tests.support.waiting import eventually


def stored(settings):
    return [file["path"] for file in photos.open_store(settings).list().collect()]


def check_life_of_a_photo(api, settings, ada):
    reply = upload(api, ada)
    photo = reply.json()
    assert reply.status_code == 201
    assert api.get("/profile", headers=ada.headers).json()["photos"][0].keys() == photo.keys()
    for url in (photo["url"], photo["thumbnail_url"]):
        served = fetch(api, url)
        assert (served.headers["content-type"], served.content[:2]) == ("image/jpeg", b"\xff\xd8")

    deleted = api.delete(f"/profile/photos/{photo['photo_id']}", headers=ada.headers)
    assert deleted.status_code == 204
    eventually(lambda: stored(settings) == [])
    assert problem(fetch(api, photo["url"])) == (404, "not_found")


def test_photos_on_disk(api, settings, world):
    check_life_of_a_photo(api, settings, world.person())
    assert (settings.home / "photos").stat().st_mode & 0o077 == 0


@pytest.mark.settings(photo_store_url="s3://matchdeck/photos")
def test_photos_in_s3(settings, world, tmp_path, monkeypatch):
    ada = world.person()
    with serve(settings) as api:
        with s3_server(tmp_path) as s3:
            for name, value in s3.environment.items():
                monkeypatch.setenv(name, value)
            check_life_of_a_photo(api, settings, ada)
            upload(api, ada)
            unsigned = httpx.get(f"{s3.endpoint}/matchdeck/photos/{stored(settings)[0]}")
            assert unsigned.status_code == 403

        assert problem(upload(api, ada)) == (503, "unavailable")
        assert len(api.get("/profile", headers=ada.headers).json()["photos"]) == 1
        assert world.value("SELECT count(*) FROM loose_photos") == 1


def test_a_url_works_only_as_signed_and_only_for_a_while(api, world, monkeypatch):
    ada = world.person()
    first, second = upload(api, ada).json(), upload(api, ada).json()
    url = httpx.URL(first["url"])
    for forged in (
        url.copy_remove_param("signature"),
        url.copy_set_param("signature", "é" * 32),
        url.copy_set_param("expires", int(url.params["expires"]) + 1),
        first["url"].replace(first["photo_id"], second["photo_id"]),
    ):
        assert problem(fetch(api, forged)) == (404, "not_found")

    assert fetch(api, url).status_code == 200
    monkeypatch.setattr(links, "time", SimpleNamespace(time=lambda: time.time() + 3600))
    assert fetch(api, url).status_code == 404


def test_a_card_shows_photos_in_the_chosen_order(api, world):
    ada, bob = world.person(), world.person()
    match = world.match(ada, bob)
    a, b, c = (upload(api, ada).json()["photo_id"] for _ in range(3))

    def put(*order):
        return api.put("/profile/photos/order", json={"photo_ids": order}, headers=ada.headers)

    assert put(c, a, b).status_code == 200
    theirs = upload(api, bob).json()["photo_id"]
    for wrong in ((), (a, b), (a, a, b), (a, b, c, c), (a, b, theirs)):
        assert problem(put(*wrong)) == (422, "invalid_request")
    assert api.delete(f"/profile/photos/{a}", headers=bob.headers).status_code == 404

    card = api.get(f"/matches/{match}", headers=bob.headers).json()["user"]
    assert [photo["photo_id"] for photo in card["photos"]] == [c, a, b]


def test_racing_uploads_stop_at_the_limit_and_leave_no_files(api, settings, world):
    ada = world.person()
    with ThreadPoolExecutor(6) as pool:
        statuses = sorted(pool.map(lambda _: upload(api, ada).status_code, range(MAX_PHOTOS + 3)))
    assert statuses == [201] * MAX_PHOTOS + [409] * 3
    world.db.execute("UPDATE loose_photos SET due_at = now()")
    eventually(lambda: len(stored(settings)) == 2 * MAX_PHOTOS)


def test_uploads_are_taken_up_to_the_limit_and_bad_ones_store_nothing(api, settings, world):
    ada = world.person()
    assert problem(upload(api, ada, b"not a photo")) == (422, "unreadable_photo")
    assert upload(api, ada, bytes(20 * 2**20 + 1)).status_code == 413
    for wrong in ({"json": {}}, {"data": {"file": "text"}}, {"files": {"photo": b"x"}}):
        assert api.post("/profile/photos", headers=ada.headers, **wrong).status_code == 422
    assert stored(settings) == []

    at_the_limit = encode(Image.new("RGB", (9, 9))).ljust(20 * 2**20, b"\0")
    assert upload(api, ada, at_the_limit).status_code == 201


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="it needs Linux's always-full device")
def test_a_full_temporary_folder_is_an_outage_and_no_bug(api, world, monkeypatch):
    full = Path("/dev/full").open("w+b")  # noqa: SIM115 (the upload closes it)
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **_: full)
    large = encode(Image.new("RGB", (9, 9))).ljust(2 * 2**20, b"\0")
    assert problem(upload(api, world.person(), large)) == (503, "unavailable")

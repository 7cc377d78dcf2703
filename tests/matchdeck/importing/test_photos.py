import os

import pytest
from PIL import Image

from infra.errors import MatchdeckError
from matchdeck.importing.albums import NO_ROOM, REMOVED
from tests.support.files import import_file, write
from tests.support.photos import SMALL_JPEG, encode, upload


@pytest.fixture
def ada(world):
    return world.person(subject="ada")


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "export"
    (folder / "images").mkdir(parents=True)
    for n in range(11):
        write(folder, encode(Image.new("RGB", (8 + n, 8))), f"images/{n}.jpg")
    return folder


@pytest.fixture
def load(db, settings, folder, ada):
    def load(*lines):
        rows = "\n".join(["subject,path,position", *(f"ada,{line}" for line in lines)])
        return import_file(db, settings, "photos", write(folder, rows)).rows

    return load


def shown(world):
    return world.value("SELECT photo_ids FROM profiles")


def test_a_path_reaches_only_whole_images_in_the_files_own_folder(load, folder, world, settings):
    outside = write(folder.parent, SMALL_JPEG, "private.jpg")
    (folder / "link.jpg").symlink_to(outside)
    (folder / "up").symlink_to(folder.parent)
    os.mkfifo(folder / "pipe")
    write(folder, encode(Image.effect_noise((200, 200), 50))[:2000], "cut.jpg")
    causes = {
        "leads out": ["../private.jpg", "..\\private.jpg", outside, "link.jpg", "up/private.jpg"],
        "names no file": ["absent.jpg", "images", "pipe"],
        "is not a whole image": ["file.csv", "cut.jpg"],
    }
    for cause, paths in causes.items():
        lines = ", ".join(f"line {line}" for line in range(3, 3 + len(paths)))
        with pytest.raises(MatchdeckError, match=f"{lines}: path {cause}"):
            load("images/0.jpg", *paths)
    assert not shown(world)
    assert not list(settings.home.glob("photos/*/*"))


def test_an_album_takes_nine_photos_once_each(load, world, folder, settings):
    paths = [f"images/{n}.jpg" for n in range(11)]
    rows = load("images\\0.jpg", folder / paths[1], *paths)
    assert rows == {"added": 9, "left out as repeats": 2, NO_ROOM: 2}
    assert load(*paths) == {"unchanged": 9, NO_ROOM: 2}
    assert len(list(settings.home.glob("photos/*/*"))) == 2 * len(shown(world))
    assert world.value("SELECT count(*) FROM loose_photos") == 0


def test_an_accent_finds_its_file_however_it_is_encoded(load, folder):
    write(folder, SMALL_JPEG, "cafe\u0301.jpg")
    assert load("caf\u00e9.jpg") == {"added": 1}


def test_a_later_file_moves_and_replaces_photos_by_position(load, world):
    load("images/0.jpg,1", "images/1.jpg,2")
    first, second = shown(world)
    assert load("images/2.jpg,1", "images/0.jpg,2") == {"added": 1, "updated": 1}
    assert shown(world)[1:] == [first]
    assert world.value("SELECT array_agg(photo_id) FROM loose_photos") == [second]


def test_what_was_uploaded_or_removed_here_stays_so(load, world, api, ada):
    load("images/0.jpg", "images/1.jpg")
    removed, kept = shown(world)
    assert api.delete(f"/profile/photos/{removed}", headers=ada.headers).is_success
    assert upload(api, ada).is_success
    before = shown(world)
    rows = load("images/0.jpg", "images/1.jpg", "images/2.jpg")
    assert rows == {REMOVED: 1, "unchanged": 1, "added": 1}
    assert (shown(world)[:2], before[0]) == (before, kept)

"""Which of a folder's files are imported, and which are reported as ignored."""

from matchdeck.importing.folder import find


def ignored(folder, *names):
    for name in names:
        (folder / name).touch()
    return [path.name for path in find(folder)[1]]


def test_images_beside_a_photos_file_are_not_called_ignored(tmp_path):
    names = "photos.csv", "a.jpg", "b.PNG", "c.webp", "user_blocks.csv"
    assert ignored(tmp_path, *names) == ["user_blocks.csv"]


def test_images_without_a_photos_file_are_ignored(tmp_path):
    assert ignored(tmp_path, "profiles.csv", "a.jpg") == ["a.jpg"]

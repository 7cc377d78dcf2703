"""How a file's photos join those that a profile has."""

import json
from collections import Counter
from typing import NamedTuple

from matchdeck.importing.kind import ADDED, REPEATED, UNCHANGED, UPDATED, Tally
from serving.photos.album import MAX_PHOTOS

REMOVED = "left out as removed here since"
NO_ROOM = f"left out as a profile holds {MAX_PHOTOS}"


class Photo(NamedTuple):
    digest: str  # of the original
    photo_id: str | None  # None if its files were not made
    position: int | None


class Album:
    """What was uploaded, removed or reordered here stays so."""

    def __init__(self, person: int, shown: list[str], imported: list[Photo]) -> None:
        self.person, self.shown = person, list(shown)
        self._imported = {photo.digest: photo for photo in imported}
        self.is_changed = False

    def take(self, photos: list[Photo]) -> Tally:
        """All that a file has for this person, in order."""
        was_in_order = self.shown == self._in_order()
        given: dict[str, Photo] = {}
        for photo in photos:
            given.setdefault(photo.digest, photo)
        replaced = self._make_way(given)
        tally = Counter(self._take(photo, replaced) for photo in given.values())
        self.is_changed = bool(replaced or tally[ADDED] or tally[UPDATED])
        if was_in_order:
            self.shown = self._in_order()
        return tally + Counter({REPEATED: len(photos) - len(given)})

    def columns(self) -> dict[str, object]:
        imported = [photo._asdict() for photo in self._imported.values()]
        return {"person": self.person, "shown": self.shown, "imported": json.dumps(imported)}

    def _make_way(self, given: dict[str, Photo]) -> set[int | None]:
        """Drop earlier imports whose position the file now gives to another photo."""
        taken = {photo.position for photo in given.values()} - {None}
        old = [photo for photo in self._imported.values() if photo.photo_id in self.shown]
        old = [photo for photo in old if photo.position in taken and photo.digest not in given]
        for photo in old:
            del self._imported[photo.digest]
            self.shown.remove(str(photo.photo_id))
        return {photo.position for photo in old}

    def _take(self, photo: Photo, replaced: set[int | None]) -> str:
        if earlier := self._imported.get(photo.digest):
            if earlier.photo_id not in self.shown:
                return REMOVED
            if photo.position in (earlier.position, None):
                return UNCHANGED
            self._imported[photo.digest] = earlier._replace(position=photo.position)
            return UPDATED
        if len(self.shown) >= MAX_PHOTOS or not photo.photo_id:
            return NO_ROOM
        self._imported[photo.digest] = photo
        self.shown.append(photo.photo_id)
        return UPDATED if photo.position in replaced else ADDED

    def _in_order(self) -> list[str]:
        """By position, and then those that have none."""
        positions = {photo.photo_id: photo.position for photo in self._imported.values()}
        placed = {photo: at for photo, at in positions.items() if at is not None}
        return sorted(self.shown, key=lambda photo: placed.get(photo, float("inf")))

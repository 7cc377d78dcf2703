"""Every kind of file by name, and finding them in a folder."""

from mimetypes import guess_type
from pathlib import Path

from infra.app.file import AppFile
from infra.errors import MatchdeckError
from matchdeck.importing import matches, messages, profiles, safety, swipes, vectors
from matchdeck.importing.kind import Kind

# In the order in which nobody is on show, or matched, before what would prevent it.
NAMES = ("bans", "profiles", "blocks", "matches", "swipes", "messages", "photos", "vectors")


def kind_of(name: str, app: AppFile) -> Kind:
    if name == "photos":
        from matchdeck.importing import photos  # which takes half a second to load

        return photos.KIND
    return {
        "bans": safety.BANS,
        "profiles": profiles.kind(app),
        "blocks": safety.BLOCKS,
        "matches": matches.KIND,
        "swipes": swipes.KIND,
        "messages": messages.KIND,
        "vectors": vectors.KIND,
    }[name]


def find(folder: Path) -> tuple[dict[str, Path], list[Path]]:
    """The file of each kind that has one, whatever its case and ending, and the other files."""
    files = sorted(path for path in folder.iterdir() if path.is_file() and path.name[0] != ".")
    found = {}
    for name in NAMES:
        match [path for path in files if path.name.partition(".")[0].casefold() == name]:
            case [path]:
                found[name] = path
            case [first, second, *_]:
                raise MatchdeckError(
                    f"Nothing was imported: {first.name} and {second.name} both hold {name}."
                    " Move one of them away."
                )
    if not found:
        expected = ", ".join(f"{name}.csv" for name in NAMES)
        raise MatchdeckError(f"Nothing was imported: {folder} has none of {expected}.")
    others = [path for path in files if path not in found.values()]
    if "photos" in found:  # its images may lie beside it, and would crowd out a misnamed file
        others = [path for path in others if not _is_image(path)]
    return found, others


def _is_image(path: Path) -> bool:
    media_type, _ = guess_type(path, strict=False)
    return (media_type or "").startswith("image/")

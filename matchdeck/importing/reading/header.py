"""Which of a file's columns is which of ours, and which may safely be ignored."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from matchdeck.importing.reading.columns import plain
from matchdeck.importing.reading.rows import Column

ALIASES = {"latitude": "lat", "longitude": "lon", "lng": "lon", "dateofbirth": "birth_date"}

# The name of a column, in lower-case words, that may say that a row is not to be shown.
_HIDES = re.compile(
    r"""\b(?:is|has|was)?(?:
        (?:shadow|un)?ban(?:ned|s)? | (?:soft)?delet\w+ | erased | removed | discarded | archived
        | hidden | hide | (?:in)?visib\w+ | private | incognito | discoverable | searchable
        | (?:un)?listed | (?:un)?published | suspen\w+ | blocked | locked | frozen | flagged
        | disabled | enabled | deactivat\w+ | inactive | pause\w* | snooze\w* | spam\w* | fake
        | closed | ended | unmatch\w* | unsent | expired | rejected | approved | moderat\w+)\b
    | ^(?:(?:is|account|user|profile|member|match|photo|message)\ ?)*
        (?:status|state|active|public|show\ me|show)(?:\ (?:id|code|flag))?$""",
    re.VERBOSE,
)
_SHOWS = re.compile(
    r"\b(?:is)?(?:active|visib\w+|enabled|discoverable|searchable|listed|published|public|show)\b"
)
_ADDRESS = {"city", "country", "zip", "zipcode", "postcode"}  # beside these, `state` is a place


@dataclass(frozen=True)
class Naming:
    """What the operator said about a file's columns."""

    mapped: Mapping[str, str] = field(default_factory=dict)  # their name: ours
    dropped: Collection[str] = ()

    def match(self, names: list[str], columns: Mapping[str, Column]) -> list[str | None]:
        """Our name for each of a file's columns, or None for one that we do not use."""
        ours: dict[str, str | None] = {plain(name): name for name in columns}
        for theirs, name in ALIASES.items():
            ours.setdefault(theirs, ours.get(plain(name)))
        for theirs, name in self.mapped.items():
            ours[plain(theirs)] = ours.get(plain(name)) or ours.get(plain(theirs))
        ours |= dict.fromkeys(map(plain, self.dropped))
        return [ours.get(plain(name)) for name in names]

    def ignored(self, names: list[str], ours: list[str | None]) -> list[str]:
        """The columns that we do not use, and that the operator did not drop."""
        known = {"", *map(plain, self.dropped)}
        unused = [name for name, our in zip(names, ours, strict=True) if not our]
        return [name for name in unused if plain(name) not in known]


def fault(ours: list[str | None], columns: Mapping[str, Column], encoding: str) -> str | None:
    """What is wrong with a header, given our name for each of its columns."""
    found = Counter(filter(None, ours))
    missing = [name for name in columns if not (name in found or columns[name].optional)]
    if not ours:
        return "it is empty"
    if not found:
        return (
            f"it has no header with the columns {', '.join(missing)}."
            f" If it is not {encoding} text, pass --encoding"
        )
    if missing:
        return f"it has no column named {', '.join(missing)}. Check its header"
    if doubled := [name for name, count in found.items() if count > 1]:
        return f"it has two columns for {doubled[0]}. Remove one"
    return None


def may_hide(ignored: list[str]) -> list[str]:
    """Those of these columns whose names suggest that some rows are not to be shown."""
    places = {"state"} if _ADDRESS & set(map(plain, ignored)) else set()
    return [name for name in ignored if _HIDES.search(_words(name)) and plain(name) not in places]


def means_shown(name: str) -> bool:
    """Whether true, in a column of this name, means that the row is on show."""
    return bool(_SHOWS.search(_words(name)))


def _words(name: str) -> str:
    return " ".join(re.findall("[a-z]+", re.sub("([a-z])([A-Z])", r"\1 \2", name).lower()))

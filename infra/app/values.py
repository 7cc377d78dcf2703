"""Checking what is said of one person against the app file, for the API and the importer alike.

Each function returns what to store. What the sender has no say in is carried over from `stored`.
"""

from collections.abc import Callable, Mapping
from typing import Any, Literal

from features.vocabulary import Gender
from infra.app.file import AppFile

Values = dict[str, Any]
Check = Callable[[Any, Any], Any]  # of a new value, and the one that it replaces


def checked_attributes(
    file: AppFile, sent: Values, stored: Values, by: Literal["person", "admin", "import"]
) -> Values:
    """`sent` replaces all that its sender sets. An import sets everything."""
    checks = {
        name: attribute.check
        for name, attribute in file.attributes.items()
        if by in (attribute.set_by, "import")
    }
    for name in sent.keys() & file.attributes.keys() - checks.keys():
        if sent[name] not in (None, stored.get(name)):
            setter = "an admin" if by == "person" else "the person"
            raise ValueError(f"{name}: only {setter} can set it")
    return _replaced(stored, sent, checks, unknown="there is no such attribute")


def checked_filters(file: AppFile, sent: Values, stored: Values) -> Values:
    """A filter that the file has since turned off is dropped, so that it cannot return unseen."""
    checks = {name: each.check_filter for name, each in file.attributes.items() if each.filter}
    filters = _replaced(stored, sent, checks, unknown="there is no such filter")
    return {name: wanted for name, wanted in filters.items() if name in checks}


def gender_and_label(file: AppFile, name: str) -> tuple[Gender, str | None]:
    """The group that a gender is matched as, and its label if it is not the group's own name."""
    if name in Gender.__members__:
        return Gender[name], None
    if name in file.genders:
        return Gender[file.genders[name]], name
    raise ValueError(f"must be one of {', '.join([*Gender.__members__, *file.genders])}")


def _replaced(stored: Values, sent: Values, checks: Mapping[str, Check], unknown: str) -> Values:
    """A stored value may always be sent back, whatever has become of the file."""
    values = {name: value for name, value in stored.items() if name not in checks}
    for name, value in sent.items():
        if value is None:
            continue
        if value == stored.get(name):
            values[name] = stored[name]
            continue
        if name not in checks:
            raise ValueError(f"{name}: {unknown}")
        try:
            checked = checks[name](value, stored.get(name))
        except ValueError as error:
            raise ValueError(f"{name}: {error}") from None
        if checked is not None:
            values[name] = checked
    return values

"""The settings manual. `python -m infra.settings.manual > docs/settings.md` writes it."""

from collections.abc import Iterator

from pydantic.fields import FieldInfo

from infra.settings import PREFIX, Settings, as_text
from infra.settings.group import Group

OPENING = """# Settings

Every setting is an environment variable, and you need none to try Matchdeck. Write a duration in
ISO 8601 (`PT30M` is 30 minutes, and `P3D` three days), and a list in JSON.
This page is made from `infra/settings/` by `python -m infra.settings.manual`."""


def lines() -> Iterator[str]:
    yield OPENING
    for group in (base for base in Settings.__bases__ if issubclass(base, Group)):
        yield f"\n## {group.__doc__}\n\n| variable | default | meaning |\n|---|---|---|"
        for name, field in group.model_fields.items():
            meaning = " ".join((field.description or "").split())
            yield f"| `{PREFIX}{name.upper()}` | {_default(field)} | {meaning} |"


def _default(field: FieldInfo) -> str:
    value = field.get_default(call_default_factory=True)
    return "" if value in (None, "", [], ()) else f"`{as_text(value)}`"


if __name__ == "__main__":
    print("\n".join(lines()))

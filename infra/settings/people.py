from pydantic import Field

from infra.settings.group import Group


class PeopleSettings(Group):
    """People"""

    signing_key: str | None = Field(default=None, min_length=32, repr=False)
    """Signs `matchdeck token`'s tokens and photo URLs. Give every API machine the same one.
    Without it, a random key is kept in the home folder."""

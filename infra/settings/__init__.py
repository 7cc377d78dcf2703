"""Every setting, typed, read from `MATCHDECK_*` environment variables."""

import json
from typing import Any

from pydantic import ValidationError
from pydantic_core import to_jsonable_python
from pydantic_settings import BaseSettings, SettingsConfigDict, SettingsError

from infra.errors import MatchdeckError
from infra.settings.batch import BatchSettings
from infra.settings.conversations import ConversationSettings
from infra.settings.decks import DeckSettings
from infra.settings.operations import OperationSettings
from infra.settings.people import PeopleSettings
from infra.settings.ranking import RankingSettings
from infra.settings.safety import SafetySettings
from infra.settings.stores import StoreSettings
from infra.settings.swipes import SwipeSettings

PREFIX = "MATCHDECK_"


class Settings(
    BaseSettings,
    StoreSettings,
    SwipeSettings,
    DeckSettings,
    BatchSettings,
    RankingSettings,
    PeopleSettings,
    SafetySettings,
    ConversationSettings,
    OperationSettings,
):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, frozen=True)


def load_settings() -> Settings:
    """Read the environment. A bad value is named, but never echoed: it may be a secret."""
    try:
        return Settings()
    except ValidationError as error:
        first = error.errors()[0]
        name = f"{PREFIX}{first['loc'][0]}".upper() if first["loc"] else "the settings"
        raise MatchdeckError(f"Fix {name}: {first['msg']}.") from None
    except SettingsError as error:  # it names the field, in quotes
        name = PREFIX + str(error).split('"')[1].upper()
        raise MatchdeckError(f'Fix {name}: give a JSON list, such as ["a", "b"].') from None


def as_text(value: Any) -> str:
    """A setting's value as the environment holds it."""
    plain = to_jsonable_python(value)
    return plain if isinstance(plain, str) else json.dumps(plain)

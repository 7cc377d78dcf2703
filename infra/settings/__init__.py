"""Every setting, typed, read from `MATCHDECK_*` environment variables."""

from pydantic import ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from infra.errors import MatchdeckError
from infra.settings.batch import BatchSettings
from infra.settings.conversations import ConversationSettings
from infra.settings.decks import DeckSettings
from infra.settings.operations import OperationSettings
from infra.settings.people import PeopleSettings
from infra.settings.ranking import RankingSettings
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

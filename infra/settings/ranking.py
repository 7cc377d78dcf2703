import json
import re
from datetime import timedelta
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field
from pydantic_settings import NoDecode

from features.plugins import Plugin
from infra.settings.group import Group


def _names(value: Any) -> Any:
    return re.findall(r'[^\s,"\[\]]+', value) if isinstance(value, str) else value


def _parsed(value: Any) -> Any:
    return json.loads(value) if isinstance(value, str) else value


def _imported(name: str) -> Plugin:
    try:
        return Plugin(name)
    except Exception as error:
        raise ValueError(f"importing {name} failed: {error}") from error


class RankingSettings(Group):
    """Ranking"""

    training_window: timedelta = Field(
        default=timedelta(days=90), ge=timedelta(days=1), le=timedelta(days=36_500)
    )
    """How far back from the newest swipe `train` looks."""

    training_swipes: int = Field(default=1_000_000, ge=1000)
    """If the window holds more swipes than this, `train` takes a sample of about this many."""

    auto_promote: bool = True
    """Let `train` promote a model that wins. Turn it off to try each in an experiment first."""

    plugins: Annotated[
        tuple[Annotated[str, AfterValidator(_imported)], ...], NoDecode, BeforeValidator(_names)
    ] = ()
    """The modules that declare your own ranking features. Separate several with commas."""

    lightgbm_params: Annotated[dict[str, Any], NoDecode, BeforeValidator(_parsed)] = Field({})
    """JSON that overrides LightGBM's parameters in `train`, such as `{"num_leaves": 63}`."""

from datetime import timedelta

from pydantic import Field

from infra.settings.group import Group


class RankingSettings(Group):
    """Ranking"""

    training_window: timedelta = Field(
        default=timedelta(days=90), ge=timedelta(days=1), le=timedelta(days=36_500)
    )
    """How far back from the newest swipe `train` looks."""

    training_swipes: int = Field(default=1_000_000, ge=1000)
    """About the most swipes that `train` learns from; a fuller window is sampled."""

    auto_promote: bool = True
    """Let `train` promote a model that wins. Turn it off to try each in an experiment first."""

from datetime import timedelta

from pydantic import Field

from infra.settings.group import Group


class DeckSettings(Group):
    """Decks"""

    deck_size: int = Field(default=100, ge=1, le=1000)
    """Cards in a stored deck."""

    deck_ttl: timedelta = timedelta(days=3)
    """How long a deck lasts in Redis, give or take a tenth. Keep it at several batch runs."""

    scoring_budget: int = Field(default=2000, ge=0)
    """Most candidates that the batch scores for one viewer; 0 scores everyone."""

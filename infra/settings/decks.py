from datetime import timedelta

from pydantic import Field

from infra.settings.group import Group


class DeckSettings(Group):
    """Decks"""

    deck_size: int = Field(default=100, ge=1, le=1000)
    """Cards in a stored deck."""

    deck_ttl: timedelta = timedelta(days=3)
    """About how long a deck lasts in Redis. Make it long enough to outlast a few failed runs."""

    scoring_budget: int = Field(default=200, ge=0)
    """How many candidates the model scores for one viewer, though never under one and a half
    decks. 0 scores everyone, and lifts the pool cap."""

    live_budget: int = Field(default=1000, ge=1, le=20_000)
    """Candidates that a live build picks from, besides those who already like the viewer."""

    build_deadline: timedelta = timedelta(milliseconds=100)
    """A live build that has waited this long for its turn makes a quick deck in the simple order,
    and the model's deck follows in the background."""

    deck_refresh: timedelta = timedelta(minutes=1)
    """How often a deck in use takes in newcomers and boosted people. Likers come in at once."""

    deck_reads_per_minute: int = Field(default=600, ge=1)
    """Deck reads that one person may make in a minute."""

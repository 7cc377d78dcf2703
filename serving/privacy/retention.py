"""Deleting what has been kept for long enough."""

from datetime import UTC, datetime

from infra.settings import Settings
from infra.store.postgres import Connection, load_queries
from infra.store.swipes import open_swipe_store

SQL = load_queries(__file__, "retention.sql")


def prune(db: Connection, settings: Settings) -> dict[str, int]:
    """Returns the number of rows that left each table."""
    counts = {
        name.removeprefix("prune_"): db.execute(query, dict(settings)).rowcount
        for name, query in SQL.items()
        if name.startswith("prune_")
    }
    db.execute(SQL["release_photos"])
    return counts


def drop_old_passes(settings: Settings, ingest_cursor: str | None) -> int:
    """With a lake, only those go that the cursor of this name has passed."""
    if settings.pass_retention is None:
        return 0
    with open_swipe_store(settings) as swipes:
        return swipes.drop_passes(datetime.now(UTC) - settings.pass_retention, ingest_cursor)

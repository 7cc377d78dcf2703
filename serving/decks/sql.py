"""The statements of the deck path, put together around one eligibility predicate."""

from datetime import UTC, datetime
from typing import Any

from features.people import PROFILE_COLUMNS
from infra.store.postgres import load_queries
from serving.profiles.cards import CARD_COLUMNS

RULES = load_queries(__file__, "eligibility.sql")
_VIEWER = RULES.pop("viewer")


def _assemble(profiles: str) -> dict[str, str]:
    """Each query may name a rule, one of the parts here, or a query above it."""
    parts = RULES | {
        "viewer": _VIEWER.format(profiles=profiles),
        "eligible": " AND ".join(RULES.values()),
        "verdicts": ", ".join(f"({rule}) AS {name}" for name, rule in RULES.items()),
        "card": CARD_COLUMNS,
        "profile_columns": ", ".join(f"{sql} AS {name}" for name, sql in PROFILE_COLUMNS.items()),
    }
    for name, query in load_queries(__file__).items():
        parts[name] = query.format_map(parts)
    return parts


SQL = _assemble("profiles")
SEARCH_LOOSENED = _assemble(SQL["loosened_profiles"])["search"]


def for_viewer(viewer: int) -> dict[str, Any]:
    """The parameters that make the row `v`."""
    return {"viewer": viewer, "today": datetime.now(UTC).date()}

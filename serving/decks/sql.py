"""The statements of the deck path, put together around one eligibility predicate."""

import re
from datetime import UTC, datetime
from typing import Any

from features.people import PROFILE_COLUMNS
from infra.store.postgres import load_queries
from serving.decks import packing
from serving.profiles.cards import CARD_COLUMNS

RULES = {
    name: re.sub(r"^--.*\n", "", sql, flags=re.MULTILINE)
    for name, sql in load_queries(__file__, "eligibility.sql").items()
}
_VIEWER, _VIEWER_WITH_IDS = RULES.pop("viewer"), RULES.pop("viewer_with_ids")


def _assemble(profiles: str) -> dict[str, str]:
    """Each query may name a rule, one of the parts here, or a query above it."""
    viewer = _VIEWER.format(profiles=profiles)
    parts = RULES | {
        "viewer": viewer,
        "viewer_with_ids": _VIEWER_WITH_IDS.format(viewer=viewer),
        "eligible": " AND ".join(f"({rule})" for rule in RULES.values()),
        "suitable": " AND ".join(f"({RULES[name]})" for name in RULES if name != "matched"),
        "verdicts": ", ".join(f"({rule}) AS {name}" for name, rule in RULES.items()),
        "card": CARD_COLUMNS,
        "profile_columns": ", ".join(f"{sql} AS {name}" for name, sql in PROFILE_COLUMNS.items()),
        "packed_columns": packing.AGGREGATES,
    }
    for name, query in load_queries(__file__).items():
        parts[name] = query.format_map(parts)
    return parts


SQL = _assemble("profiles")
LOOSENED = _assemble(SQL["loosened_profiles"])  # these also take `radius` and `anyone`


def for_viewer(viewer: int) -> dict[str, Any]:
    """The parameters that make the row `v`."""
    return {"viewer": viewer, "today": datetime.now(UTC).date()}

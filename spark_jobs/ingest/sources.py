"""The Postgres tables that the lake follows.

To follow one more, give it an indexed `xid` column and the `stamp_xid` trigger, declare its
table in `spark_jobs.tables`, and add it to `SOURCES`.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

from features.people import PROFILE_COLUMNS
from spark_jobs.core.lake import Table
from spark_jobs.tables import BLOCKS, MATCHES, PROFILE_HISTORY, PROFILES

ATTRIBUTES = "(p.attributes - ARRAY(SELECT name FROM attributes WHERE type = 'text'))::text"


@dataclass(frozen=True)
class Source:
    postgres: str  # the table's name there; the SQL below calls its row `p`
    table: Table
    key: tuple[str, ...]  # a changed row replaces the one with the same key
    computed: Mapping[str, str] = field(default_factory=dict)  # other columns are copied by name
    where: str = "true"
    history: Table | None = None  # keeps a row for each `revision` that was found

    @property
    def tables(self) -> tuple[Table, ...]:
        return (self.table, self.history) if self.history else (self.table,)


_DELIVERED = "FROM messages WHERE match_id = p.match_id AND status = 'delivered'"

# Profiles come last, so that the lake knows everyone whom its other rows mention.
SOURCES = (
    Source("blocks", BLOCKS, key=("blocker", "blocked")),
    Source(
        "pairs",
        MATCHES,
        key=("low", "high"),
        computed={
            "first_message_at": f"(SELECT min(sent_at) {_DELIVERED})",
            "messages": f"(SELECT count(*) {_DELIVERED})",
        },
        where="p.matched_at IS NOT NULL",
    ),
    Source(
        "profiles",
        PROFILES,
        key=("id",),
        computed={**PROFILE_COLUMNS, "attributes": ATTRIBUTES, "ingested_at": "now()"},
        history=PROFILE_HISTORY,
    ),
)

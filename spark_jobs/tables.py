"""Every table of the lake.

A column can be added to any of them. Rows from before it read as null, and `ingest` fills in
those of its own tables.
"""

from features.people import PROFILE_TYPES
from spark_jobs.core.lake import Table

_PROFILE = ", ".join(f"{name} {kind}" for name, kind in PROFILE_TYPES.items())
# Only the lake has these. `attributes` is JSON, for analysts, and leaves out what people wrote.
_PROFILE += ", attributes string, visible boolean, revision bigint, ingested_at timestamp"

# One row per person, as last ingested. Unique: id.
PROFILES = Table("profiles", _PROFILE, people=("id",))

# One row per state in which an ingest found a person. Unique: (id, revision).
PROFILE_HISTORY = Table("profile_history", _PROFILE, people=("id",), statistics=("ingested_at",))

# One row per decision or undo (decision 0); the highest revision of a swipe stands.
# Unique: (swiper, target, revision, day). `batch` is the table version that added the row, so
# `batch > v` reads what is new since version v. `swiped_at` is when it reached us, and
# `client_time` when the phone says that it was made, in Unix ms; null if it did not say.
SWIPES = Table(
    "swipes",
    """
    swiper bigint, target bigint, revision int, decision smallint, swiped_at timestamp,
    imported boolean, model_version int, arm smallint, position smallint, source smallint,
    day date, batch bigint, client_time bigint, like_chance float, like_back_chance float
    """,
    people=("swiper", "target"),
    statistics=("day", "batch"),
)

# One row per person who ever blocked another. Unique: (blocker, blocked).
BLOCKS = Table(
    "blocks", "blocker bigint, blocked bigint, active boolean", people=("blocker", "blocked")
)

# One row per match, open or closed, with no text. Unique: match_id; (low, high), the two people.
# `area` is the H3 area in which one of them was at the time. Only delivered messages count, and
# the first reply is the first message from whoever wrote second.
MATCHES = Table(
    "matches",
    """
    match_id bigint, low bigint, high bigint, matched_at timestamp, area bigint,
    first_message_at timestamp, first_reply_at timestamp, messages int, closed_at timestamp
    """,
    people=("low", "high"),
)

# One row per person who has swiped or been liked. Unique: id. `seen` is a features.bloom
# filter of `swipes` people; `admirers` are those whose like awaits an answer, newest last.
SEEN = Table(
    "seen", "id bigint, seen binary, swipes bigint, admirers array<bigint>", people=("id",)
)

# One row per person who has swiped or been swiped: a features.behaviour record. Unique: id.
BEHAVIOUR = Table("behaviour", "id bigint, behaviour binary", people=("id",))

# One row per person and UTC day on which they swiped, were swiped or were refitted, with their
# record before that day's swipes and after them. Unique: (id, day).
BEHAVIOUR_DAYS = Table(
    "behaviour_days",
    "id bigint, day date, morning binary, evening binary",
    people=("id",),
    statistics=("day",),
)

# One row per tile and person whom it needs. Each recently active person is a viewer in exactly
# one. Someone who is not a candidate is there only as a viewer's admirer. Unique: (tile, id).
POOLS = Table(
    "pools",
    "tile int, id bigint, is_viewer boolean, is_candidate boolean",
    people=("id",),
    is_noise=True,
)

# Whom a deck is for: where they were, and how many of their swipes it allows for.
_VIEWER = "viewer bigint, version int, model_version int, arm smallint, cell bigint, swipes int"

# One row per viewer. Unique: viewer. `cards` holds models.decks.allocation.CARDs, in no order.
SHORTLISTS = Table(
    "shortlists",
    f"tile int, {_VIEWER}, cards binary",
    people=("viewer",),
    is_noise=True,
)

# One row per person on any shortlist. Unique: id.
DEMAND = Table("demand", "id bigint, demand float", people=("id",))

# One row per viewer. Unique: viewer. `cards` are ids, best first; `sources` has a byte for each,
# and `chances` two float16s: of a like, and of being liked back.
DECKS = Table(
    "decks",
    f"{_VIEWER}, cards array<bigint>, sources binary, chances binary, mean_like float",
    people=("viewer",),
    is_noise=True,
)

# What `maintain` erases people from. The largest come first, so that its last steps are short.
ALL = (
    *(BEHAVIOUR_DAYS, SWIPES, DECKS, PROFILE_HISTORY, PROFILES, SEEN, BEHAVIOUR),
    *(MATCHES, BLOCKS, POOLS, SHORTLISTS, DEMAND),
)

"""What the deck path reports to Prometheus."""

from prometheus_client import Counter, Histogram

READS = Counter(
    "matchdeck_deck_reads",
    "Deck reads: a hit, a miss (no deck for this profile), short (it ran out), or paused.",
    ["outcome"],
)
EMPTY = Counter("matchdeck_deck_empty", "Deck reads that gave no card.", ["reason"])
AGE = Histogram(
    "matchdeck_deck_age_seconds",
    "Age of the data behind the deck that a read was served from.",
    buckets=(60, 600, *(hours * 3600 for hours in (1, 3, 6, 12, 24, 48, 72))),
)
BUILD = Histogram(
    "matchdeck_deck_build_seconds",
    "Time of a live build: by a model, in the simple order, or in that order for lack of time.",
    ["order"],
    buckets=(0.01, 0.025, 0.05, 0.1, 0.2, 0.5, 1, 3),
)

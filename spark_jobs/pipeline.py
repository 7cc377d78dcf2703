"""The jobs by name. This module imports nothing, so the command line can list them at once."""

from collections.abc import Iterable

DECK_JOBS = ("ingest", "features", "pools", "score", "allocate", "load")
ORDER = (*DECK_JOBS[:2], "train", *DECK_JOBS[2:], "maintain")

# What each name on the command line runs.
SEQUENCES = {
    **{job: (job,) for job in DECK_JOBS},
    "decks": DECK_JOBS,
    "train": ("ingest", "features", "train"),
    "maintain": ("maintain",),
}


def expand(names: Iterable[str]) -> list[str]:
    """The jobs to run, each once and after those that it reads from."""
    return sorted({job for name in names for job in SEQUENCES[name]}, key=ORDER.index)

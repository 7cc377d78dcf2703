"""The jobs by name. This module imports nothing, so the command line can list them at once."""

from collections.abc import Iterable

DECK_JOBS = ("ingest", "features", "pools", "score", "allocate", "load")

# What each name on the command line runs.
SEQUENCES = {
    **{job: (job,) for job in DECK_JOBS},
    "decks": DECK_JOBS,
    "train": ("ingest", "features", "train"),
    "maintain": ("maintain",),
}


def expand(names: Iterable[str]) -> list[str]:
    """The jobs to run, in order and each once."""
    return list(dict.fromkeys(job for name in names for job in SEQUENCES[name]))

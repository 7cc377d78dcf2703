"""An installation with a synthetic population in its lake, and a model."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from benchmarks.support.model import reference_model
from infra.settings import Settings
from infra.store.postgres import connect
from models import registry
from spark_jobs.core.job import Options
from spark_jobs.core.runner import run_jobs
from spark_jobs.core.session import spark_session
from tests.support.servers import installation
from tests.support.town import populate


@contextmanager
def populated(
    folder: Path, place: str, people: int, swipes_each: int, *, train: bool = False
) -> Iterator[Settings]:
    """It is built once, and kept in `folder`. With `train`, its model is its own."""
    name = f"{place}-{people}-{swipes_each}{'-trained' if train else ''}"
    with installation(folder / name) as settings:
        with connect(settings) as db:
            if not registry.versions(db):
                populate(db, people, place, swipes_each, days=28)
                if train:
                    timed(settings, "train")
                else:
                    timed(settings, "ingest", "features")
                    registry.promote(db, registry.add(db, reference_model(folder).encode(), {}))
        yield settings


def timed(settings: Settings, *jobs: str) -> tuple[dict[str, float], dict[str, Any]]:
    """Each job's seconds, and its counts."""
    spark_session(settings)  # tuned for much data, whatever the size of the first lake
    seconds = {}

    @contextmanager
    def stopwatch(name: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        seconds[name] = round(time.perf_counter() - start, 1)

    return seconds, run_jobs(settings, jobs, Options(force=True), stopwatch)

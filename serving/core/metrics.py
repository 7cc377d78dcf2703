"""Prometheus metrics. Each domain declares its own, named `matchdeck_*`, at module level.

Several processes behind one port share theirs through files. There a gauge needs a
`multiprocess_mode`: "mostrecent" for a fact about the stores, "livesum" for one about a process.
"""

import os
from functools import lru_cache
from pathlib import Path

import psutil
from prometheus_client import REGISTRY, CollectorRegistry, Histogram, generate_latest, multiprocess

SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"

REQUESTS = Histogram(
    "matchdeck_request_seconds",
    "Time to answer an HTTP request",
    ["method", "route", "status"],
    buckets=(0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.2, 0.5, 1, 2.5, 10),
)
_series = lru_cache(maxsize=None)(REQUESTS.labels)


def observe_request(method: str, route: str, status: int, seconds: float) -> None:
    _series(method, route, status).observe(seconds)


def exposition() -> bytes:
    """The metrics of every process of this server."""
    if SHARED_FOLDER not in os.environ:
        return generate_latest(REGISTRY)
    for path in Path(os.environ[SHARED_FOLDER]).glob("gauge_live*.db"):
        if not psutil.pid_exists(pid := int(path.stem.rpartition("_")[2])):
            multiprocess.mark_process_dead(pid)
    registry = CollectorRegistry()
    multiprocess.MultiProcessCollector(registry)
    return generate_latest(registry)

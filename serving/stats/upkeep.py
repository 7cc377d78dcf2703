"""The worker's part in the totals, and the totals as metrics for the dashboard."""

import asyncio

from prometheus_client import Gauge

from serving.core.services import Services
from serving.stats import totals
from serving.stats.totals import COUNTS, FOLDED_AT_ONCE, RETENTION, SQL

FOLD_SECONDS = 10
YESTERDAY = Gauge(
    "matchdeck_yesterday",
    "The totals of the last whole UTC day",
    ["figure"],
    multiprocess_mode="mostrecent",
)
RETAINED = Gauge(
    "matchdeck_retention",
    "Of those who signed up so many days before yesterday, the share who were active yesterday",
    ["days"],
    multiprocess_mode="mostrecent",
)


async def keep_folding(services: Services) -> None:
    while True:
        ((moved,),) = await services.fetch(SQL["fold"], limit=FOLDED_AT_ONCE)
        if moved < FOLDED_AT_ONCE:
            await asyncio.sleep(FOLD_SECONDS)


async def measure_days(services: Services) -> None:
    days = totals.last_days(max(RETENTION.values()) + 2)[:-1]
    amounts = await services.fetch(SQL["overall"], first_day=days[0])
    before_yesterday = totals.overall(amounts, days)[::-1]
    for name in COUNTS:
        YESTERDAY.labels(name).set(before_yesterday[0][name])
    for name, later in RETENTION.items():
        share = before_yesterday[later][name]
        RETAINED.labels(later).set(float("nan") if share is None else share)

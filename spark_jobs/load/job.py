"""Check a run's decks, then write them to Redis from the executors.

Each write is one script call that refuses to replace a fresher deck, so a retried task and a
slow run are both harmless. The job also publishes the demand figures, for live builds.
"""

import math
from functools import partial
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from infra.errors import MatchdeckError
from infra.settings import Settings
from infra.store.decks import MANY_SWIPES, Deck, put_command
from infra.store.postgres import connect, load_queries
from infra.store.redis import connect_redis
from spark_jobs.core.arrow import sum_over_batches, to_ragged
from spark_jobs.core.job import Job
from spark_jobs.core.publish import publish
from spark_jobs.load import quality
from spark_jobs.tables import DECKS, DEMAND, PROFILES

WRITES = ()
SQL = load_queries(__file__)
HEAD = ("viewer", "version", "model_version", "arm", "cell", "swipes")
PIPELINE = 500  # decks: Redis serves nobody else while it runs what it has read


def run(job: Job) -> None:
    commit = job.output_of("allocate", DECKS)
    decks = job.lake.read(DECKS, commit.version)
    job.counts.update(figures(decks), models=commit.metadata["models"])
    found = quality.surprises(job.counts, commit.metadata["viewers"], job.last_counts("load"))
    if found and not job.options.force:
        raise MatchdeckError(
            f"No deck was loaded: {'; '.join(found)}. If that is as it should be,"
            " run `matchdeck run load --force`."
        )
    # Someone who has left every shortlist must lose their old figure, so everyone gets a row.
    settled = job.lake.read(DEMAND) if commit.metadata.get("has_demand") else job.lake.empty(DEMAND)
    demand = job.lake.read(PROFILES).select("id").join(settled, "id", "left")
    job.counts["published"] = publish(job.settings, demand, "demand")
    filled = decks.where(F.col("mean_like").isNotNull()).fillna({"cell": 0, "swipes": MANY_SWIPES})
    load = partial(_load, job.settings, job.as_of.timestamp())
    job.counts["loaded"] = sum_over_batches(filled, load)


def figures(decks: DataFrame) -> dict[str, Any]:
    totals = decks.agg(F.count("*"), F.count("mean_like"), F.avg("mean_like"))
    ((count, filled, like),) = totals.collect()
    if like is not None and math.isnan(like):
        raise MatchdeckError(
            "The model's scores are not numbers, so no deck was loaded. Roll back."
        )
    return {
        "decks": count,
        "empty_rate": round((count - filled) / max(count, 1), 4),
        "mean_like": round(like or 0, 4),
    }


def _load(settings: Settings, as_of: float, decks: pa.RecordBatch) -> int:
    viewers, versions, models, arms, cells, swipes = (decks[name].to_pylist() for name in HEAD)
    cards, sources = to_ragged(decks["cards"], "<i8"), to_ragged(decks["sources"], "u1")
    chances = to_ragged(decks["chances"], "<f2")
    with connect(settings) as db:
        present = {person for (person,) in db.execute(SQL["present"], {"id": viewers})}
    stored = 0
    with connect_redis(settings) as redis, redis.pipeline(transaction=False) as pipeline:
        for row, viewer in enumerate(viewers):
            if viewer in present:
                deck = Deck(
                    *(versions[row], as_of, models[row], arms[row]),
                    cards=cards.row(row),
                    sources=sources.row(row),
                    cell=cells[row],
                    swipes_then=swipes[row],
                    chances=chances.row(row).reshape(-1, 2),
                )
                pipeline.execute_command(*put_command(viewer, deck, settings.deck_ttl))
            if len(pipeline) == PIPELINE:
                stored += sum(pipeline.execute())
        return stored + sum(pipeline.execute())

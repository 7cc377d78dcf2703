"""Turn shortlists into decks, by the rule in `models.decks.allocation`.

It is a stage of its own because no tile sees all of a candidate's demand. Each round scans the
shortlists and shuffles only sums per candidate; demand goes back out as 12 bytes a person.
"""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from features.ragged import Ragged
from models.decks import demand
from models.decks.allocation import CARD
from models.decks.options import DeckOptions
from spark_jobs.core.arrow import per_batch, to_binary, to_list, to_ragged
from spark_jobs.core.job import Job
from spark_jobs.tables import DECKS, DEMAND, SHORTLISTS

WRITES = (DEMAND, DECKS)
SUMS = ("offered", "assumed", "listed")


def run(job: Job) -> None:
    commit = job.output_of("score", SHORTLISTS)
    shortlists = job.lake.read(SHORTLISTS, commit.version)
    options = DeckOptions.of(job.settings, job.as_of.timestamp())
    settled = demand.settle(partial(tally_all, shortlists, options), options)
    if settled:
        job.lake.overwrite(DEMAND, job.spark.createDataFrame(pa.table(vars(settled))))
    metadata = commit.metadata | {"has_demand": settled is not None}
    job.lake.overwrite(DECKS, decks(shortlists, options, settled), metadata=metadata)
    job.counts["candidates"] = len(settled.id) if settled else 0


# PySpark broadcasts a closure that is large, so each executor gets `known` only once.


def tally_all(
    shortlists: DataFrame, options: DeckOptions, known: demand.Demand | None
) -> demand.Tally:
    parts = shortlists.select("cards").mapInArrow(
        per_batch(lambda batch: dict(demand.tally(_cards(batch), known, options))),
        ", ".join(f"{name} bigint" for name in ("id", *SUMS)),
    )
    sums = parts.groupBy("id").agg(*(F.sum(name).alias(name) for name in SUMS)).toArrow()
    return {name: sums[name].to_numpy() for name in sums.column_names}


def decks(shortlists: DataFrame, options: DeckOptions, known: demand.Demand | None) -> DataFrame:
    def arrange(batch: pa.RecordBatch) -> dict[str, Any]:
        cards = demand.decks(_cards(batch), known, options)
        sizes = cards.lengths
        likes = np.bincount(
            np.repeat(np.arange(len(sizes)), sizes), cards.values["like"], len(sizes)
        )
        return {
            **{name: batch[name] for name in ("viewer", "version", "model_version", "arm")},
            "cards": to_list(replace(cards, values=cards.values["id"])),
            "sources": to_binary(replace(cards, values=cards.values["source"])),
            "mean_like": pa.array((likes / sizes.clip(1)).astype(np.float32), mask=sizes == 0),
        }

    return shortlists.mapInArrow(per_batch(arrange), DECKS.schema)


def _cards(shortlists: pa.RecordBatch) -> Ragged:
    return to_ragged(shortlists["cards"], CARD)

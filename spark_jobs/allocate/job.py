"""Turn shortlists into decks, as `models.decks.demand` describes.

It is a stage of its own because no tile sees all of a candidate's demand. One scan of the
shortlists adds that up, and it goes back out as 12 bytes a person. A second orders the decks,
a tile at a time.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby, pairwise

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from features.ragged import Array
from infra.errors import MatchdeckError
from models.decks import demand
from models.decks.allocation import CARD
from models.decks.options import DeckOptions
from spark_jobs.core.arrow import per_batch, to_binary, to_list, to_ragged
from spark_jobs.core.job import Job
from spark_jobs.tables import DECKS, DEMAND, SHORTLISTS

WRITES = (DEMAND, DECKS)
CARRIED = ("viewer", "version", "model_version", "arm", "cell", "swipes")


def run(job: Job) -> None:
    commit = job.output_of("score", SHORTLISTS)
    if commit.metadata.get("card") != str(CARD):
        raise MatchdeckError("Another release made these shortlists. Run `matchdeck run score`.")
    shortlists = job.lake.read(SHORTLISTS, commit.version)
    options = DeckOptions.of(job.settings, job.as_of.timestamp())
    overall = overall_demand(shortlists, options) if options.congestion else None
    if overall:
        job.lake.overwrite(DEMAND, job.spark.createDataFrame(pa.table(vars(overall))))
    # PySpark broadcasts a closure that is large, so each executor gets `overall` only once.
    decks = shortlists.mapInArrow(partial(_decks, options, overall), DECKS.schema)
    job.lake.overwrite(DECKS, decks, metadata=commit.metadata | {"has_demand": bool(overall)})
    job.counts["candidates"] = len(overall.id) if overall else 0


def overall_demand(shortlists: DataFrame, options: DeckOptions) -> demand.Demand:
    tally = per_batch(lambda batch: demand.tally(_cards(batch), options))
    parts = shortlists.select("cards").mapInArrow(tally, "id bigint, offered bigint")
    sums = parts.groupBy("id").agg(F.sum("offered").alias("offered")).toArrow().sort_by("id")
    offered = sums["offered"].to_numpy() * demand.UNIT
    return demand.Demand(sums["id"].to_numpy(), offered.astype(np.float32))


def _decks(
    options: DeckOptions, overall: demand.Demand | None, batches: Iterable[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    for tile in _tiles(batches):
        decks = demand.allocate(_cards(tile), options, overall)
        cards, sizes = decks.values, decks.lengths
        chances = np.empty(len(cards), [("like", "<f2"), ("liked_back", "<f2")])
        chances["like"], chances["liked_back"] = cards["like"], cards["liked_back"]
        likes = np.bincount(np.repeat(np.arange(len(sizes)), sizes), cards["like"], len(sizes))
        columns = {
            **{name: tile[name] for name in CARRIED},
            "cards": to_list(replace(decks, values=cards["id"])),
            "sources": to_binary(replace(decks, values=cards["source"])),
            "chances": to_binary(replace(decks, values=chances)),
            "mean_like": pa.array((likes / sizes.clip(1)).astype(np.float32), mask=sizes == 0),
        }
        yield pa.record_batch(columns)


def _tiles(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """`score` writes a tile's rows together, so they are found without a shuffle."""

    def runs() -> Iterator[pa.RecordBatch]:
        for batch in batches:
            starts = np.flatnonzero(np.diff(batch["tile"].to_numpy(), prepend=-1))
            yield from (batch[start:end] for start, end in pairwise([*starts, len(batch)]))

    for _, parts in groupby(runs(), lambda run: run["tile"][0].as_py()):
        yield pa.concat_batches(list(parts))


def _cards(shortlists: pa.RecordBatch) -> Array:
    return to_ragged(shortlists["cards"], CARD).padded()

"""Turn shortlists into decks, by the rule in `models.allocation`.

It is a stage of its own because no tile sees all of a candidate's demand. Each round scans the
shortlists and shuffles only sums per candidate; demand goes back out as 12 bytes a person.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark import Broadcast
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from features.ragged import Array, Ragged
from models import allocation
from models.plan import Plan
from spark_jobs.arrow import per_batch, to_binary, to_list, to_ragged
from spark_jobs.job import Job
from spark_jobs.tables import DECKS, DEMAND, SHORTLISTS

WRITES = (DEMAND, DECKS)

# Sums are whole numbers of this unit, so that they do not depend on the order of adding.
UNIT = 2.0**-30
SUMS = "id bigint, offered bigint, assumed bigint, listed bigint"


@dataclass(frozen=True)
class Demand:
    id: Array  # sorted
    demand: Array


Known = Broadcast[Demand] | None  # None while each card still carries its own tile's estimate


def run(job: Job) -> None:
    commit = job.output_of("score", SHORTLISTS)
    shortlists = job.lake.read(SHORTLISTS, commit.version)
    plan = Plan.of(job.settings, job.as_of.timestamp())
    known: Known = None
    for _ in range(allocation.ROUNDS):
        demand = next_demand(shortlists, known, plan)
        known = job.spark.sparkContext.broadcast(demand)
    job.lake.overwrite(DEMAND, job.spark.createDataFrame(pa.table(vars(demand))), note=commit.note)
    job.lake.overwrite(
        DECKS, _scan(shortlists, _decks, known, plan, DECKS.schema), note=commit.note
    )
    job.counts.update(candidates=len(demand.id), rounds=allocation.ROUNDS)


def next_demand(shortlists: DataFrame, known: Known, plan: Plan) -> Demand:
    sums = _scan(shortlists.select("cards"), _sums, known, plan, SUMS).groupBy("id")
    offered, assumed = F.sum("offered") * UNIT, F.sum("assumed") * UNIT / F.sum("listed")
    table = sums.agg(offered, assumed).toArrow().sort_by("id")
    ids, *figures = (column.to_numpy() for column in table.columns)
    return Demand(ids, allocation.next_demand(demand=figures[1], offered=figures[0]))


@dataclass(frozen=True)
class _Batch:
    """Some shortlists, with their candidates numbered from 0."""

    rows: pa.RecordBatch
    cards: Ragged
    ids: Array  # of each number
    numbers: Array  # of each card in `cards.values`
    order: Array  # viewer x place: an index into `cards.values`, or -1 for an empty place


def _scan(
    shortlists: DataFrame,
    report: Callable[[_Batch], dict[str, Any]],
    known: Known,
    plan: Plan,
    schema: Any,
) -> DataFrame:
    """Arrange every deck by the known demand, and report on each batch of them."""

    def arrange(rows: pa.RecordBatch) -> dict[str, Any]:
        stored = to_ragged(rows["cards"], allocation.CARD)
        cards = Ragged(stored.values.copy(), stored.starts, stored.ends)
        coded = pa.array(np.ascontiguousarray(cards.values["id"])).dictionary_encode()
        ids, numbers = coded.dictionary.to_numpy(), coded.indices.to_numpy()
        if known is not None:
            demand = known.value.demand[np.searchsorted(known.value.id, ids)]
            cards.values["demand"] = demand[numbers]
        return report(_Batch(rows, cards, ids, numbers, allocation.order(cards, plan)))

    return shortlists.mapInArrow(per_batch(arrange), schema)


def _sums(batch: _Batch) -> dict[str, Any]:
    def total(values: Array) -> Array:
        units = np.rint(values / UNIT)
        return np.bincount(batch.numbers, units, len(batch.ids)).astype(np.int64)

    cards = batch.cards.values
    return {
        "id": batch.ids,
        "offered": total(allocation.offers(cards, batch.order)),
        "assumed": total(cards["demand"]),
        "listed": np.bincount(batch.numbers, minlength=len(batch.ids)),
    }


def _decks(batch: _Batch) -> dict[str, Any]:
    is_card = batch.order >= 0
    chosen, lengths = batch.order[is_card], is_card.sum(axis=1)
    cards = batch.cards.values
    viewer = np.repeat(np.arange(len(lengths)), lengths)
    mean_like = np.bincount(viewer, cards["like"][chosen], len(lengths)) / np.maximum(lengths, 1)
    return {
        **{name: batch.rows[name] for name in ("viewer", "version", "model_version", "arm")},
        "cards": to_list(Ragged.from_lengths(cards["id"][chosen], lengths)),
        "sources": to_binary(Ragged.from_lengths(cards["source"][chosen], lengths)),
        "mean_like": pa.array(mean_like.astype(np.float32), mask=lengths == 0),
    }

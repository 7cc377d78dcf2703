"""Replaying swipes, day by day, into each person's behaviour.

Spark selects, folds and sorts the swipes, and one task streams them through the ledger,
holding only the people who take part.
"""

from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from operator import itemgetter
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from features import behaviour
from features.vocabulary import Decision
from models.learning.ledger import Ledger
from spark_jobs.core.arrow import to_binary, to_ragged
from spark_jobs.features.seen import standing
from spark_jobs.tables import BEHAVIOUR_DAYS

_STARTING = -(2**31)  # in place of a day, for the rows that carry starting states
_BATCH = 100_000  # people


def decisions(swipes: DataFrame) -> DataFrame:
    """The likes and passes in the log of revisions, but for those undone on the same day."""
    decision = F.col("decision")
    decided = standing(swipes, "day").where(decision != Decision.UNDONE.value)
    liked = (decision >= Decision.LIKE.value).alias("liked")
    return decided.select("swiper", "target", "day", "swiped_at", liked)


def replay(swipes: DataFrame, before: DataFrame) -> DataFrame:
    """Rows of `BEHAVIOUR_DAYS` for the days of `swipes`, from the behaviour `before` them."""
    people = swipes.select(F.explode(F.array("swiper", "target")).alias("id")).distinct()
    starts = people.join(before, "id", "left").withColumn("day", F.lit(_STARTING))
    steps = decisions(swipes).select("swiper", "target", "liked", F.unix_date("day").alias("day"))
    stream = starts.unionByName(steps, allowMissingColumns=True)
    return (
        stream.repartition(1).sortWithinPartitions("day").mapInArrow(_replay, BEHAVIOUR_DAYS.schema)
    )


def _replay(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for day, run in groupby(_cut_by_day(batches), key=itemgetter(0)):
        parts = (part for _, part in run)
        if day == _STARTING:
            people = pa.Table.from_batches(parts).select(["id", "behaviour"]).sort_by("id")
            states = behaviour.decode(to_ragged(people["behaviour"], "<f4"))
            ledger = Ledger(people["id"].to_numpy(), states)
        else:
            for part in parts:
                swipers, targets = (
                    ledger.ids.searchsorted(part[side]) for side in ("swiper", "target")
                )
                ledger.add(swipers, targets, np.asarray(part["liked"]))
            yield from _close(ledger, day)


def _cut_by_day(batches: Iterable[pa.RecordBatch]) -> Iterator[tuple[int, pa.RecordBatch]]:
    for batch in batches:
        days, starts = np.unique(batch["day"], return_index=True)
        for day, (start, end) in zip(days, pairwise([*starts, len(batch)]), strict=True):
            yield int(day), batch.slice(start, end - start)


def _close(ledger: Ledger, day: int) -> Iterator[pa.RecordBatch]:
    rows = ledger.active()
    morning = ledger.states[rows]
    ledger.close(day)
    for start in range(0, len(rows), _BATCH):
        some = rows[start : start + _BATCH]
        columns: dict[str, Any] = {
            "id": ledger.ids[some],
            "day": np.full(len(some), day, "datetime64[D]"),
            "morning": to_binary(behaviour.encode(morning[start : start + _BATCH])),
            "evening": to_binary(behaviour.encode(ledger.states[some])),
        }
        yield pa.record_batch(columns)

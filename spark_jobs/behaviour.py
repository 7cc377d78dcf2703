"""Each person's behaviour: as it is now, and as it stood on each morning for training.

A day's ratings build on the day before, so a run replays every day from the earliest that has
new swipes. Usually that is today. Spark selects, folds and sorts the swipes, and one task streams
them through `features.ledger`, holding only the people who take part.
"""

from collections.abc import Iterable, Iterator
from datetime import date
from itertools import groupby, pairwise
from operator import itemgetter
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from features import behaviour
from features.ledger import Ledger
from features.vocabulary import Decision
from spark_jobs.arrow import to_binary, to_ragged
from spark_jobs.job import Job
from spark_jobs.lake import Table
from spark_jobs.publish import publish
from spark_jobs.seen import standing
from spark_jobs.session import kept
from spark_jobs.tables import SWIPES

# One row per person who has swiped or been swiped: a features.behaviour.STATE. Unique: id.
BEHAVIOUR = Table("behaviour", "id bigint, behaviour binary", people=("id",))

# One row per person and UTC day on which they swiped or were swiped, with their state before
# that day's swipes and after them. Unique: (id, day).
BEHAVIOUR_DAYS = Table(
    "behaviour_days",
    "id bigint, day date, morning binary, evening binary",
    people=("id",),
    statistics=("day",),
)

TABLES = (BEHAVIOUR, BEHAVIOUR_DAYS)

_STARTING = -(2**31)  # in place of a day, for the rows that carry starting states
_BATCH = 100_000  # people


def update(job: Job) -> None:
    """The note on `BEHAVIOUR` is written last, so a run that dies is simply done again."""
    lake = job.lake
    swipes = lake.read(SWIPES)
    if lake.version(SWIPES) is None:
        return
    last = lake.last_note(BEHAVIOUR)
    if last is None or last.note["tables"] != _identities(job):
        first, before = None, lake.empty(BEHAVIOUR)
    elif first := _first_stale_day(job, swipes, last.note["batch"]):
        swipes, before = swipes.where(F.col("day") >= first), _morning_of(job, first)
    else:
        return
    with kept(before):
        replayed = f"day >= '{first}'" if first else None
        lake.overwrite(BEHAVIOUR_DAYS, replay(swipes, before), where=replayed)
        days = lake.read(BEHAVIOUR_DAYS).where(replayed or F.lit(True))
        with kept(_preferring(_last_evening(days), before)) as now:
            published = lake.read(BEHAVIOUR) if first and not job.days else lake.empty(BEHAVIOUR)
            changed = now.join(published, ["id", "behaviour"], "left_anti")
            publish(job.settings, changed, "behaviour")
            note = {"tables": _identities(job), "batch": lake.versions_read[SWIPES.name]}
            lake.overwrite(BEHAVIOUR, now, note=note)
    job.counts["behaviour_from"] = str(first or "the start")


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


def _identities(job: Job) -> list[str | None]:
    return [job.lake.identity(table) for table in (SWIPES, BEHAVIOUR_DAYS)]


def _first_stale_day(job: Job, swipes: DataFrame, read_up_to: int) -> date | None:
    stale = [job.days[0]] if job.days else []
    if job.lake.versions_read[SWIPES.name] > read_up_to:
        stale += swipes.where(F.col("batch") > read_up_to).agg(F.min("day")).collect()[0]
    return min(filter(None, stale), default=None)


def _morning_of(job: Job, day: date) -> DataFrame:
    """Everyone's behaviour before the swipes of `day`."""
    days = job.lake.read(BEHAVIOUR_DAYS)
    if job.days:  # a backfill trusts nothing of the days that it replaces, so it reads the rest
        return _last_evening(days.where(F.col("day") < day))
    since = days.where(F.col("day") >= day).groupBy("id")
    mornings = since.agg(F.min_by("morning", "day").alias("behaviour"))
    return _preferring(mornings, job.lake.read(BEHAVIOUR))


def _last_evening(days: DataFrame) -> DataFrame:
    return days.groupBy("id").agg(F.max_by("evening", "day").alias("behaviour"))


def _preferring(these: DataFrame, others: DataFrame) -> DataFrame:
    both = these.join(others.withColumnRenamed("behaviour", "other"), "id", "full")
    return both.select("id", F.coalesce("behaviour", "other").alias("behaviour"))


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

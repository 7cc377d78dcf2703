"""Replaying swipes into each person's behaviour, in rounds.

A round is one Spark stage. It deals people into parts, and gives each part its people's swipes
and the records of everyone in those. Every step needs the results of the one before, so a round
of several parts holds one step. Steps that are too small to split share a round of one part.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial, reduce
from itertools import groupby

import numpy as np
import pyarrow as pa
from pyspark import StorageLevel
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from features import behaviour
from features.vocabulary import Decision
from models.learning.ledger import Ledger
from models.learning.schedule import Step, is_milestone, steps_of
from spark_jobs.core.arrow import to_binary, to_ragged
from spark_jobs.core.session import kept
from spark_jobs.features.seen import standing
from spark_jobs.tables import BEHAVIOUR_DAYS

SWIPES_PER_PART = 1_000_000  # which bounds a task's memory
SIDES = ("swiper", "target")
_BATCH = 100_000  # people


@dataclass(frozen=True)
class Round:
    steps: tuple[Step, ...]
    parts: int


def decisions(swipes: DataFrame, *carrying: str) -> DataFrame:
    """The likes and passes in the log of revisions, but for those undone on the same day."""
    decision = F.col("decision")
    decided = standing(swipes, "day", carrying=carrying).where(decision != Decision.UNDONE.value)
    liked = (decision >= Decision.LIKE.value).alias("liked")
    return decided.select(*SIDES, "day", "swiped_at", liked, *carrying)


def swipes_by_day(swipes: DataFrame) -> dict[int, int]:
    """Days count from 1970. An undo counts as well, which spares a shuffle."""
    return dict(swipes.groupBy(F.unix_date("day")).count().collect())


def steps(swipes_by_day: Mapping[int, int]) -> list[Step]:
    return [step for day in _running(swipes_by_day) for step in steps_of(*day)]


def milestones(swipes_by_day: Mapping[int, int]) -> list[int]:
    return [day[0] for day in _running(swipes_by_day) if is_milestone(*day)]


def _running(swipes_by_day: Mapping[int, int]) -> Iterator[tuple[int, int, int]]:
    """Each day, with the swipes before it and its own."""
    before = 0
    for day, swipes in sorted(swipes_by_day.items()):
        yield day, before, swipes
        before += swipes


def plan(wanted: Iterable[Step], swipes_by_day: Mapping[int, int]) -> list[Round]:
    days, swipes = np.array(list(swipes_by_day.items())).reshape(-1, 2).T

    def parts(some: tuple[Step, ...]) -> int:
        read = (min(step.first_day for step in some) <= days) & (days <= some[-1].day)
        return int(-(-swipes[read].sum() // SWIPES_PER_PART))

    rounds: list[Round] = []
    for step in wanted:
        if rounds and parts(together := (*rounds[-1].steps, step)) == 1:
            rounds[-1] = Round(together, 1)
        else:
            rounds.append(Round((step,), parts((step,))))
    return rounds


def replay(swipes: DataFrame, before: DataFrame, rounds: list[Round]) -> DataFrame:
    """Rows of `BEHAVIOUR_DAYS` for the days of `rounds`, from the behaviour `before` them."""
    read = decisions(swipes.where(_is_read(step for each in rounds for step in each.steps)))
    read = read.drop("swiped_at")
    if len(rounds) == 1:
        return _run(rounds[0], read, before)
    states, results = before, []
    with kept(read.sortWithinPartitions("day")) as read:  # so that a round skips the other days
        for number, each in enumerate(rounds):
            # Checkpoints, or each round's plan would hold those of all the rounds before it.
            days = _run(each, read.where(_is_read(each.steps)), states)
            days = days.localCheckpoint(storageLevel=StorageLevel.DISK_ONLY)
            states = last_evening(days, otherwise=states)
            states = states.localCheckpoint(eager=False, storageLevel=StorageLevel.DISK_ONLY)
            results.append(days.withColumn("round", F.lit(number)))
    by_day = reduce(DataFrame.union, results).groupBy("id", "day")
    return by_day.agg(
        F.min_by("morning", "round").alias("morning"), F.max_by("evening", "round").alias("evening")
    )


def last_evening(days: DataFrame, otherwise: DataFrame | None = None) -> DataFrame:
    """Each person's newest record in `days`, or else the one that they have in `otherwise`."""
    records = days.select("id", "evening", F.unix_date("day").alias("day"))
    if otherwise is not None:  # with a join, Spark's estimate of the size would square each round
        records = records.union(otherwise.select("id", "behaviour", F.lit(-(2**31))))
    return records.groupBy("id").agg(F.max_by("evening", "day").alias("behaviour"))


def _is_read(some: Iterable[Step]) -> Column:
    days = [day for step in some for day in (step.first_day, step.day)]
    first, last = (F.date_from_unix_date(F.lit(day)) for day in (min(days), max(days)))
    return F.col("day").between(first, last)


def _run(round: Round, swipes: DataFrame, states: DataFrame) -> DataFrame:
    refitted = round.steps[0].refits if round.parts > 1 else None
    learners = [refitted.person] if refitted else SIDES
    homes = F.array_distinct(F.array(*(F.pmod(side, F.lit(round.parts)) for side in learners)))
    dealt = swipes.withColumn("part", F.explode(homes)).withColumn("day", F.unix_date("day"))
    needed = dealt.select("part", F.explode(F.array(*SIDES)).alias("id")).distinct()
    rows = dealt.unionByName(needed.join(states, "id", "inner"), allowMissingColumns=True)
    parts = rows.repartitionById(round.parts, F.col("part").cast("int"))
    return parts.mapInArrow(partial(_learn, round), BEHAVIOUR_DAYS.schema)


def _learn(round: Round, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    if not (received := list(batches)):
        return
    rows = pa.Table.from_batches(received)
    ledger = _ledger(rows.filter(rows["id"].is_null()), rows.filter(rows["id"].is_valid()))
    is_own = ledger.ids % round.parts == rows["part"][0].as_py()
    mornings = ledger.states.copy()
    for day, own_steps in groupby(round.steps, key=lambda step: step.day):
        changed = np.unique(np.concatenate([ledger.take(step) for step in own_steps]))
        changed = changed[is_own[changed]]
        for start in range(0, len(changed), _BATCH):
            some = changed[start : start + _BATCH]
            yield pa.record_batch(
                {
                    "id": ledger.ids[some],
                    "day": np.full(len(some), day, "datetime64[D]"),
                    "morning": to_binary(behaviour.encode(mornings[some])),
                    "evening": to_binary(behaviour.encode(ledger.states[some])),
                }
            )
        mornings[changed] = ledger.states[changed]


def _ledger(swipes: pa.Table, records: pa.Table) -> Ledger:
    ids, rows = np.unique([swipes[side].to_numpy() for side in SIDES], return_inverse=True)
    states = np.zeros(len(ids), behaviour.STATE)
    known = ids.searchsorted(records["id"].to_numpy())
    states[known] = behaviour.decode(to_ragged(records["behaviour"], "<f4"))
    ledger = Ledger(ids, states)
    ledger.remember(rows[0], rows[1], swipes["day"].to_numpy(), swipes["liked"].to_numpy())
    return ledger

"""Each person's seen filter and waiting admirers, extended with the swipes that are new.

Only new swipes are shuffled. A Bloom filter can neither grow nor forget, so the few people who
have outgrown theirs, or undone a swipe, get a new one from a scan of their own history.
"""

from typing import Any

import numpy as np
import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from features import bloom
from features.ragged import Ragged
from features.vocabulary import Decision
from spark_jobs.core.arrow import or_empty, per_batch, to_binary, to_list, to_ragged
from spark_jobs.core.job import Job
from spark_jobs.tables import SEEN, SWIPES

MAX_ADMIRERS = 100  # the newest: a deck's worth. Live builds bring the others as these run out


def update(job: Job) -> None:
    lake = job.lake
    swipes = lake.read(SWIPES)
    read_up_to = {"swipes": lake.identity(SWIPES), "batch": lake.versions_read.get(SWIPES.name)}
    last = lake.metadata(SEEN)
    if read_up_to["swipes"] is None or last == read_up_to:
        return
    if last.get("swipes") == read_up_to["swipes"]:
        seen = extend(lake.read(SEEN), swipes.where(F.col("batch") > last["batch"]), swipes)
    else:
        seen = _fold(lake.empty(SEEN).join(_news(standing(swipes)), "id", "full"))
    lake.overwrite(SEEN, seen, metadata=read_up_to)


def standing(swipes: DataFrame, *within: str, carrying: tuple[str, ...] = ()) -> DataFrame:
    """One row per (swiper, target, *within): its last revision, which may be an undo."""
    key = "swiper", "target", *within
    last = F.max(F.struct("revision", "decision", "swiped_at", *carrying)).alias("last")
    return swipes.groupBy(*key).agg(last).select(*key, "last.*")


def extend(seen: DataFrame, new: DataFrame, history: DataFrame) -> DataFrame:
    """`seen` with the `new` swipes folded in. `history` is scanned, but never shuffled whole."""
    people = seen.join(_news(standing(new)), "id", "full")
    total = F.col("swipes") + F.size("swiped")
    is_outgrown = bloom.is_outgrown(F.length("seen") / 8, total)
    starts_over = F.coalesce(F.col("has_undone") | is_outgrown, F.lit(False))

    ids = F.broadcast(people.where(starts_over).select(F.col("id").alias("swiper")))
    own = standing(history.join(ids, "swiper", "left_semi")).where(_is_decision())
    whole = own.groupBy(F.col("swiper").alias("id")).agg(F.collect_list("target").alias("whole"))
    people = people.join(whole, "id", "left").withColumn("starts_over", starts_over)
    kept = ~F.col("starts_over")
    return _fold(
        people.withColumns(
            {
                "seen": F.when(kept, F.col("seen")),
                "swipes": F.when(kept, F.col("swipes")),
                "swiped": F.when(kept, F.col("swiped")).otherwise(F.col("whole")),
            }
        )
    )


def _is_decision() -> Column:
    return F.col("decision") != Decision.UNDONE.value


def _news(swipes: DataFrame) -> DataFrame:
    """One row per person: whom they swiped, who likes them now, and who may have stopped."""
    is_like = F.col("decision") >= Decision.LIKE.value
    given = swipes.groupBy(F.col("swiper").alias("id")).agg(
        F.collect_list(F.when(_is_decision(), F.col("target"))).alias("swiped"),
        F.bool_or(F.col("revision") > 1).alias("has_undone"),
    )
    received = swipes.where(is_like | (F.col("revision") > 1))
    likes = F.collect_list(F.when(is_like, F.struct("swiped_at", "swiper")))
    received = received.groupBy(F.col("target").alias("id")).agg(
        F.sort_array(likes)["swiper"].alias("liked_by"),
        F.collect_list(F.when(F.col("revision") > 1, F.col("swiper"))).alias("revised_by"),
    )
    return given.join(received, "id", "full")


def _fold(people: DataFrame) -> DataFrame:
    still_waiting = F.array_except(or_empty("admirers"), or_empty("revised_by"))
    admirers = F.concat(still_waiting, or_empty("liked_by")).alias("admirers")
    columns = people.select("id", "seen", "swipes", or_empty("swiped").alias("swiped"), admirers)
    return columns.mapInArrow(per_batch(_fold_batch), SEEN.schema)


def _fold_batch(batch: pa.RecordBatch) -> dict[str, Any]:
    old, swiped = to_ragged(batch["seen"], "<u8"), to_ragged(batch["swiped"], "<i8")
    swipes = batch["swipes"].fill_null(0).to_numpy() + swiped.lengths
    words = np.where(old.lengths > 0, old.lengths, bloom.words_for(swipes))
    filters = bloom.empty(words)
    filters.values[np.repeat(old.lengths > 0, words)] = old.values
    bloom.add(filters, swiped)

    likers, rows = to_ragged(batch["admirers"], "<i8").flatten()
    waits = ~bloom.contains(filters[rows], likers)
    waiting = Ragged.from_lengths(likers[waits], np.bincount(rows[waits], minlength=len(batch)))
    newest = np.maximum(waiting.starts, waiting.ends - MAX_ADMIRERS)
    return {
        "id": batch["id"],
        "seen": to_binary(filters),
        "swipes": swipes,
        "admirers": to_list(Ragged(waiting.values, newest, waiting.ends)),
    }

"""Swipes joined with both people as they were known before each one."""

from collections.abc import Mapping
from datetime import timedelta
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from features import behaviour, catalog
from features.impressions import Impressions, as_column
from features.people import PROFILE_COLUMNS, People
from features.plugins import Plugin
from features.ragged import Array
from features.vocabulary import DAY, Source
from models.learning import examples
from spark_jobs.core.arrow import per_batch, to_people
from spark_jobs.core.lake import Lake
from spark_jobs.core.session import kept
from spark_jobs.features.replay import SIDES, decisions
from spark_jobs.tables import BEHAVIOUR_DAYS, PROFILE_HISTORY, SWIPES

ByDay = Mapping[int, Impressions]


def collect(
    lake: Lake,
    window: timedelta,
    most: int,
    extra: tuple[str, ...] = (),
    impressions: ByDay | None = None,
) -> Array:
    """About `most` examples at most, from the `window` that ends on the newest swipe's day."""
    swipes, layout = lake.read(SWIPES), examples.layout(extra)
    newest = swipes.agg(F.max("day")).collect()[0][0]
    if newest is None:
        return np.empty(0, layout)
    is_recent = F.col("day") >= newest - window
    swipes = swipes.where(is_recent)
    draw = F.pmod(F.xxhash64("swiper", "target"), F.lit(swipes.count()))
    with kept(decisions(swipes.where(draw < most), "source")) as sample:
        days = lake.read(BEHAVIOUR_DAYS).where(is_recent)
        joined = as_of_each(sample, lake.read(PROFILE_HISTORY), days)
        describe = partial(
            _describe, catalog.plugins_of(catalog.FEATURES), layout, impressions or {}
        )
        parts = joined.mapInArrow(per_batch(describe), "examples binary").collect()
    return np.frombuffer(b"".join(part.examples for part in parts), layout)


def as_of_each(swipes: DataFrame, history: DataFrame, days: DataFrame) -> DataFrame:
    """Rows of `at`, `liked` and `at_random`. `swiper` and `target` hold the columns of `People`."""
    people = swipes.select(F.explode(F.array("swiper", "target")).alias("id"))
    snapshots = _with_validity(history.join(people, "id", "left_semi"))
    at = F.col("swiped_at")
    is_current = ((F.col("ingested_at") < at) | F.col("is_first")) & (
        F.col("replaced_at").isNull() | (at <= F.col("replaced_at"))
    )
    # A first snapshot also stands in for the time before it, and must not tell who came back.
    last_active_at = F.when(F.col("ingested_at") < at, F.col("last_active_at"))
    person = F.struct(*PROFILE_COLUMNS, F.col("morning").alias("behaviour"))
    person = person.withField("last_active_at", last_active_at)
    for side in SIDES:
        others = swipes.drop(side).columns
        swipes = (
            swipes.withColumnRenamed(side, "id")
            .join(snapshots, "id", "inner")
            .where(is_current)
            .join(days, ["id", "day"], "inner")
            .select(*others, person.alias(side))
        )
    at_random = F.col("source").eqNullSafe(Source.RANDOM.value).alias("at_random")
    return swipes.select("swiper", "target", "liked", at_random, at.cast("double").alias("at"))


def _with_validity(history: DataFrame) -> DataFrame:
    in_turn = Window.partitionBy("id").orderBy("ingested_at", "revision")
    return history.withColumns(
        {
            "is_first": F.row_number().over(in_turn) == 1,
            "replaced_at": F.lead("ingested_at").over(in_turn),
        }
    )


def _describe(
    _: set[Plugin], layout: np.dtype[np.void], impressions: ByDay, batch: pa.RecordBatch
) -> dict[str, Any]:
    """Being sent the plugins is what makes an executor import them."""
    at, liked = np.asarray(batch["at"]), np.asarray(batch["liked"])
    viewers, candidates = (_people(batch[side], at, impressions) for side in SIDES)
    described = examples.describe(viewers, candidates, liked, layout)
    described["at_random"] = batch["at_random"]
    return {"examples": [described.tobytes()]}


def _people(structs: pa.StructArray, at: Array, impressions: ByDay) -> People:
    """Where no snapshot says when someone was last active, their last swipe or sign-up does."""
    people = to_people(pa.RecordBatch.from_struct_array(structs), at)
    last_swipe = behaviour.state(people)["last_swipe_day"].astype(float) * DAY
    guess = np.where(last_swipe > 0, last_swipe, np.minimum(people.created_at, at))
    people.last_active_at = np.where(np.isnan(people.last_active_at), guess, people.last_active_at)
    people.impression = as_column(_impression_before(people, impressions))
    return people


def _impression_before(people: People, impressions: ByDay) -> Array:
    """By the newest fit that had learned nothing from the day of `now`."""
    days = sorted(impressions)
    earlier_fits = np.searchsorted(days, people.now // DAY)
    found = np.zeros((len(people), 2 + 2 * behaviour.RANK), np.float32)
    for count, day in enumerate(days, 1):
        rows = np.flatnonzero(earlier_fits == count)
        found[rows] = impressions[day].of(people[rows])
    return found

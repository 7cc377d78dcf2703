"""The usual Spark job for decks: H3 join, filters, anti-join, pandas UDF, window.

It is tuned as one would tune it. Pairs carry only the columns that the filters need, the small
side of the join is broadcast, and the UDF finds the features in a broadcast table of people.
"""

from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import h3.api.basic_int as h3
import numpy as np
import pandas as pd
import pyarrow as pa
import typer
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from benchmarks.support.model import lleaves_raw
from features import catalog, geo
from features.people import PROFILE_COLUMNS
from features.ragged import Array
from features.vocabulary import Decision
from infra.settings import load_settings
from infra.store.postgres import connect
from models import registry
from models.decks.allocation import priority
from models.scoring.model import Model
from spark_jobs.core.arrow import to_people
from spark_jobs.core.job import Options
from spark_jobs.core.lake import Lake
from spark_jobs.core.runner import run_jobs
from spark_jobs.core.session import spark_session
from spark_jobs.tables import BEHAVIOUR, DECKS, PROFILES, SWIPES

RawScores = Callable[[Array], Array]


def main(library: Path, budget: int) -> None:
    """What `matchdeck run decks` does, with the textbook for `pools`, `score` and `allocate`."""
    settings = load_settings()
    run_jobs(settings, ["ingest", "features"])
    lake, now = Lake(spark_session(settings), settings), datetime.now(UTC)
    with connect(settings) as db:
        (arm,) = registry.in_service(db).arms
    model, raw = Model.decode(arm.artifact or ""), partial(lleaves_raw, library)
    decks = textbook_decks(lake, model, raw, now.timestamp(), settings.deck_size, budget)
    versions = lake.read(PROFILES).select(F.col("id").alias("viewer"), "version", "cell")
    rows = decks.join(versions, "viewer").withColumns(
        {
            "model_version": F.lit(arm.version),
            "arm": F.lit(0).cast("smallint"),
            "swipes": F.lit(0),
            "sources": F.expr("unhex(repeat('01', size(cards)))"),
            "chances": F.lit(b""),
        }
    )
    metadata = {"as_of": now.isoformat(), "models": [arm.version], "viewers": 0}
    lake.overwrite(DECKS, rows, metadata=metadata)
    run_jobs(settings, ["load"], Options(force=True))


def textbook_decks(
    lake: Lake, model: Model, raw: RawScores, now: float, size: int, budget: int
) -> DataFrame:
    """One row per viewer, with `cards`: ids by falling chance of a match.

    With a `budget`, only so many of the nearest are scored.
    """
    profiles = lake.read(PROFILES).where("visible").select(*PROFILE_COLUMNS)
    table = profiles.join(lake.read(BEHAVIOUR), "id", "left").toArrow().sort_by("id")
    shared = lake.spark.sparkContext.broadcast(table)

    @F.pandas_udf("float")
    def match_chance(
        batches: Iterator[tuple[pd.Series, pd.Series, pd.Series]],
    ) -> Iterator[pd.Series]:
        people = to_people(shared.value, now)
        for viewer_ids, candidate_ids, admires in batches:
            a, b = (people[people.id.searchsorted(ids)] for ids in (viewer_ids, candidate_ids))
            like, liked_back = (
                model.probability(raw(catalog.matrix(model.features, *sides)))
                for sides in ((a, b), (b, a))
            )
            yield pd.Series(like * np.where(admires, 1, liked_back) * priority(b), dtype=np.float32)

    swipes = lake.read(SWIPES)
    seen = swipes.select(F.col("swiper").alias("viewer"), F.col("target").alias("candidate"))
    likes = swipes.where(F.col("decision") >= Decision.LIKE.value).select(
        F.col("target").alias("viewer"), F.col("swiper").alias("candidate"), "decision"
    )
    key = ["viewer", "candidate"]
    pairs = _eligible(lake, table, now).join(seen, key, "left_anti").join(likes, key, "left")
    if budget:
        nearness = F.row_number().over(Window.partitionBy("viewer").orderBy(F.desc("cosine")))
        pairs = pairs.withColumn("nearness", nearness).where(F.col("nearness") <= budget)
    scored = pairs.select(*key, match_chance(*key, F.col("decision").isNotNull()).alias("score"))
    rank = F.row_number().over(Window.partitionBy("viewer").orderBy(F.desc("score"), "candidate"))
    best = scored.withColumn("rank", rank).where(F.col("rank") <= size)
    cards = F.sort_array(F.collect_list(F.struct("rank", "candidate")))["candidate"]
    return best.groupBy("viewer").agg(
        cards.alias("cards"), F.avg("score").cast("float").alias("mean_like")
    )


def _eligible(lake: Lake, table: pa.Table, now: float) -> DataFrame:
    @F.udf("array<bigint>")
    def cover(cell: int, radius: int) -> list[int]:
        return list(geo.cover(cell, radius))

    areas = [h3.cell_to_parent(cell, geo.AREA_RESOLUTION) for cell in table["cell"].to_pylist()]
    filters = ["gender", "interested_in", "age_min", "age_max", "max_distance_km", "x", "y", "z"]
    narrow = table.select(["id", "cell", *filters]).append_column("area", [areas])
    narrow = narrow.append_column("age", [to_people(table, now).age.astype(np.int16)])
    people = lake.spark.createDataFrame(narrow).withColumn(
        "least_cosine", F.cos(F.col("max_distance_km") / geo.EARTH_RADIUS_KM)
    )
    viewers = people.repartition(8).withColumn("area", F.explode(cover("cell", "max_distance_km")))
    cosine = F.expr("v.x * c.x + v.y * c.y + v.z * c.z")

    def accepts(a: str, b: str) -> Column:
        suits = (
            f"{a}.interested_in & {b}.gender != 0 AND {b}.age BETWEEN {a}.age_min AND {a}.age_max"
        )
        return F.expr(suits) & (cosine >= F.col(f"{a}.least_cosine"))

    near = viewers.alias("v").join(F.broadcast(people.alias("c")), F.expr("v.area = c.area"))
    pairs = near.where(F.expr("v.id != c.id") & accepts("v", "c") & accepts("c", "v"))
    return pairs.select(
        F.col("v.id").alias("viewer"), F.col("c.id").alias("candidate"), cosine.alias("cosine")
    )


if __name__ == "__main__":
    typer.run(main)

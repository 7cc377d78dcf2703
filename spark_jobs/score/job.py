"""Run the deck builder on each tile. Pairs are never Spark rows: only shortlists leave a task."""

import gc
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark import Accumulator, AccumulatorParam, Broadcast
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from features import behaviour, hashing, impressions
from features.people import PROFILE_COLUMNS
from features.ragged import Ragged
from infra.errors import MatchdeckError
from infra.store.postgres import load_queries
from models import registry
from models.decks.allocation import CARD
from models.decks.builder import by_id, shortlists
from models.decks.options import DeckOptions
from models.decks.pairs import left_after_each_filter
from models.scoring.model import MissingFeatureError, Model
from models.scoring.rankers import Ranker, fastest
from spark_jobs.core.arrow import or_empty, to_binary, to_people
from spark_jobs.core.job import Job
from spark_jobs.core.lake import Table
from spark_jobs.tables import BEHAVIOUR, BLOCKS, POOLS, PROFILES, SEEN, SHORTLISTS

WRITES = (SHORTLISTS,)
SQL = load_queries(__file__)
SAMPLE = 24  # viewers a tile, for the share of pairs that each filter drops


@dataclass(frozen=True)
class Scoring:
    """All that a task needs besides its tile."""

    options: DeckOptions
    now: float
    active_since: float
    in_service: registry.InService
    rankers: tuple[Ranker, ...]  # one for each arm
    boosts: dict[int, float]


@dataclass(frozen=True)
class TileReport:
    viewers: int
    seconds: float
    left_after: Counter[str]


class _ByTile(AccumulatorParam[dict[int, TileReport]]):
    """Keyed, so that a retried task is not counted twice."""

    def zero(self, value: dict[int, TileReport]) -> dict[int, TileReport]:
        return {}

    def addInPlace(
        self, value1: dict[int, TileReport], value2: dict[int, TileReport]
    ) -> dict[int, TileReport]:
        value1.update(value2)
        return value1


def run(job: Job) -> None:
    pools = job.output_of("pools", POOLS)

    def pinned(table: Table) -> DataFrame:
        return job.lake.read(table, pools.metadata["inputs"].get(table.name))

    now, in_service = job.as_of.timestamp(), registry.in_service(job.db)
    scoring = Scoring(
        options=DeckOptions.of(job.settings, now),
        now=now,
        active_since=now - job.settings.active_within.total_seconds(),
        in_service=in_service,
        rankers=tuple(map(_ranker, in_service.arms)),
        boosts=dict(job.db.execute(SQL["boosts"], [job.as_of]).fetchall()),
    )
    context = job.spark.sparkContext
    shared, reports = context.broadcast(scoring), context.accumulator({}, _ByTile())
    rows = members(
        job.lake.read(POOLS, pools.version), *map(pinned, (PROFILES, BEHAVIOUR, SEEN, BLOCKS))
    )
    tiles = rows.repartitionById(max(pools.metadata["tiles"], 1), "tile").groupBy("tile")
    scored = tiles.applyInArrow(lambda tile: _task(tile, shared, reports), SHORTLISTS.schema)
    models = [arm.version for arm in in_service.arms]
    job.lake.overwrite(
        SHORTLISTS, scored, metadata=pools.metadata | {"models": models, "card": str(CARD)}
    )
    job.counts.update(models=models, **_summary(list(reports.value.values())))


def _ranker(arm: registry.Arm) -> Ranker:
    try:
        return fastest(Model.decode(arm.artifact) if arm.artifact else None)
    except MissingFeatureError as error:
        raise MatchdeckError(
            f"Model {arm.version} cannot score: {error}. Run `matchdeck run train`, or roll back."
        ) from error


def members(
    pools: DataFrame, profiles: DataFrame, behaviours: DataFrame, seen: DataFrame, blocks: DataFrame
) -> DataFrame:
    """Each pool's people, with the columns of `People`. Only a viewer brings their history."""
    people = profiles.where("visible").select(*PROFILE_COLUMNS).join(behaviours, "id", "left")
    standing = blocks.where("active").select("blocker", "blocked")
    either_way = standing.union(standing.select("blocked", "blocker")).toDF("id", "other")
    blocked = either_way.groupBy("id").agg(F.collect_list("other").alias("blocked"))
    history = seen.select("id", "seen", "admirers").join(blocked, "id", "full")
    described = pools.join(people.join(history, "id", "left"), "id", "inner")
    own = {
        name: F.when(F.col("is_viewer"), F.col(name)) for name in ("seen", "admirers", "blocked")
    }
    return described.withColumns(
        own | {name: or_empty(own[name]) for name in ("admirers", "blocked")}
    )


def _task(
    tile: pa.Table, scoring: Broadcast[Scoring], reports: Accumulator[dict[int, TileReport]]
) -> pa.Table:
    started, left_after = time.process_time(), Counter[str]()
    parts = list(score_tile(tile.sort_by("id"), scoring.value, left_after))
    report = TileReport(sum(map(len, parts)), time.process_time() - started, left_after)
    reports.add({tile["tile"][0].as_py(): report})
    _freeze_libraries()
    return pa.concat_tables(parts)


@cache
def _freeze_libraries() -> None:
    """PySpark collects garbage after each task. Spare it the objects of Numba and the rest."""
    gc.collect()
    gc.freeze()


def score_tile(tile: pa.Table, scoring: Scoring, left_after: Counter[str]) -> Iterator[pa.Table]:
    """The shortlists of each arm's viewers."""
    people = to_people(tile, scoring.now)
    impressions.give(people, scoring.in_service.impressions)
    if scoring.boosts:
        people.boost[:] = [scoring.boosts.get(person, 1) for person in people.id.tolist()]
    viewers, pool = (people[np.flatnonzero(tile[role])] for role in ("is_viewer", "is_candidate"))
    sample = viewers[np.argsort(hashing.mix(viewers.id, scoring.options.seed))[:SAMPLE]]
    for name, left in left_after_each_filter(sample, by_id(pool)).items():
        left_after[name] += left * len(viewers) // max(len(sample), 1)
    audience = int(np.count_nonzero(pool.last_active_at >= scoring.active_since))
    arms = scoring.in_service.arm_of(viewers.id)
    for arm, ranker in enumerate(scoring.rankers):
        own = viewers[np.flatnonzero(arms == arm)]
        cards = shortlists(own, pool, ranker, scoring.options, audience)
        is_card = cards["source"] > 0
        kept = cards.ravel() if is_card.all() else cards[is_card]
        yield pa.table(
            {
                "tile": np.full(len(own), tile["tile"][0].as_py(), np.int32),
                "viewer": own.id,
                "version": own.version,
                "model_version": np.full(len(own), scoring.in_service.arms[arm].version, np.int32),
                "arm": np.full(len(own), arm, np.int16),
                "cell": own.cell,
                "swipes": behaviour.state(own)["swipes_given"].astype(np.int32),
                "cards": to_binary(Ragged.from_lengths(kept, is_card.sum(axis=1))),
            }
        )


def _summary(tiles: list[TileReport]) -> dict[str, Any]:
    """The balance of the tiles, and the share of all pooled pairs that each filter drops."""
    if not tiles:
        return {"viewers": 0}
    left = Counter[str]()
    for tile in tiles:
        left.update(tile.left_after)
    seconds = [tile.seconds for tile in tiles]
    return {
        "viewers": sum(tile.viewers for tile in tiles),
        "tile_seconds": {"mean": round(float(np.mean(seconds)), 2), "max": round(max(seconds), 2)},
        "eligible_pairs": left["seen"],
        "dropped": {
            name: round((left[before] - left[name]) / max(left["pool"], 1), 4)
            for before, name in pairwise(left)
        },
    }

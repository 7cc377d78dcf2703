"""Give each recently active person a tile, and each tile its pool of candidates.

A candidate joins only the tiles within their own radius. An oversized pool is a sample that
differs by tile and by day, so cost follows people rather than pairs, and nobody is shut out.
The dormant get only the room that the active leave.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa
from pyspark import Broadcast
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from features import hashing
from features.activity import DORMANT_SECONDS
from features.geo import EARTH_RADIUS_KM
from features.ragged import Array
from features.vocabulary import MAX_DISTANCE_KM
from infra.store.postgres import load_queries
from models.decks.options import DeckOptions
from spark_jobs.core.arrow import or_empty, to_ragged
from spark_jobs.core.job import Job
from spark_jobs.pools.tiling import Census, Tiling, draw
from spark_jobs.tables import BEHAVIOUR, BLOCKS, POOLS, PROFILES, SEEN

WRITES = (POOLS,)
SQL = load_queries(__file__)
MAX_RARITY = 8
DORMANT = 0  # in place of a kind
LINKS = "tile int, cell bigint, km double, active_stride double, dormant_stride double"


def run(job: Job) -> None:
    settings, lake = job.settings, job.lake
    is_viewer = F.col("last_active_at") >= (job.as_of - settings.active_within).timestamp()
    is_active = F.col("last_active_at") > job.as_of.timestamp() - DORMANT_SECONDS
    visible = lake.read(PROFILES).where("visible")
    people = visible.select(
        *("id", "cell", "x", "y", "z", "max_distance_km"),
        F.when(is_active, _kind()).otherwise(DORMANT).alias("kind"),
        is_viewer.alias("is_viewer"),
    )
    census, weights = take_census(people)
    seen = lake.read(SEEN)
    (admirers,) = seen.agg(F.sum(F.size(or_empty("admirers")))).collect()[0]
    everyone = int(census.people.sum() + census.dormant.sum())
    census = replace(census, mean_admirers=(admirers or 0) / max(census.people.sum(), 1))
    job.counts.update(people=everyone, viewers=int(census.viewers.sum()), tiles=0)
    # `score` reads these very versions, whatever is ingested in between.
    inputs = {table.name: lake.version(table) for table in (BEHAVIOUR, BLOCKS)} | lake.versions_read
    metadata = {"as_of": job.as_of.isoformat(), "inputs": inputs, **job.counts}
    if not census.viewers.any():
        lake.overwrite(POOLS, lake.empty(POOLS), metadata=metadata)
        job.db.execute(SQL["clear_tiles"])
        return

    seed = DeckOptions.of(settings, job.as_of.timestamp()).seed
    cap = settings.pool_cap if settings.scoring_budget else job.counts["people"]
    tiling = Tiling.cut(census, settings.tile_pairs, settings.scoring_budget or cap, cap, seed)
    rows = pools(people, seen, job.spark.sparkContext.broadcast(tiling), weights)
    lake.overwrite(POOLS, rows, metadata=metadata | {"tiles": tiling.count})
    _publish(job, tiling)


def _kind() -> Column:
    """People whom much the same viewers seek: by gender, orientation and six years of birth."""
    return (F.floor(F.col("birth_day") / 2192) * 8 + F.col("gender")) * 8 + F.col("interested_in")


def take_census(people: DataFrame) -> tuple[Census, dict[int, int]]:
    """Also each kind's weight in a sample: the rare are favoured, so that they meet."""
    cell, kind, radius = F.col("cell"), F.col("kind"), F.col("max_distance_km")
    people = people.withColumn("is_dormant", kind == DORMANT)
    totals = people.groupingSets([[cell], [kind, radius]], cell, kind, radius).agg(
        F.count("*").alias("people"),
        F.count_if(F.col("is_dormant")).alias("dormant"),
        F.count_if("is_viewer").alias("viewers"),
        F.max(radius).alias("radius"),
        *(F.max(axis).alias(axis) for axis in "xyz"),
    )
    table = totals.toArrow()
    is_cell = table["cell"].is_valid().to_numpy()
    cells, kinds = table.filter(is_cell).sort_by("cell"), table.filter(~is_cell)

    names, rows = np.unique(kinds["kind"].to_numpy(), return_inverse=True)
    counts = np.bincount(rows, kinds["people"].to_numpy())
    active = counts * (names != DORMANT)
    rarity = np.sqrt(active.max(initial=1) / counts).round().clip(1, MAX_RARITY).astype(int)
    weights = np.where(names == DORMANT, 1, rarity)
    everyone = max(counts.sum(), 1)
    radii = np.bincount(kinds["radius"].to_numpy(), kinds["people"].to_numpy(), MAX_DISTANCE_KM + 2)
    census = Census(
        cell=cells["cell"].to_numpy(),
        point=np.column_stack([cells[axis].to_numpy() for axis in "xyz"]) * EARTH_RADIUS_KM,
        people=cells["people"].to_numpy() - cells["dormant"].to_numpy(),
        dormant=cells["dormant"].to_numpy(),
        viewers=cells["viewers"].to_numpy(),
        radius=cells["radius"].to_numpy(),
        reaching=radii[::-1].cumsum()[::-1] / everyone,
        mean_weight=float(weights @ active / max(active.sum(), 1)),
    )
    return census, dict(zip(names.tolist(), weights.tolist(), strict=True))


def pools(
    people: DataFrame, seen: DataFrame, tiling: Broadcast[Tiling], weights: dict[int, int]
) -> DataFrame:
    """Rows of POOLS: each tile's viewers, their admirers, and the candidates drawn for it."""
    links = people.sparkSession.range(tiling.value.count).mapInArrow(partial(_link, tiling), LINKS)
    residents = people.join(seen, "id", "left").select(
        *("id", "cell", "kind", "max_distance_km", "is_viewer"),
        or_empty(F.when(F.col("is_viewer"), F.col("admirers"))).alias("admirers"),
    )
    share = F.pmod(F.hash("cell"), F.lit(tiling.value.count // 16 + 1))
    members = (residents.groupBy(share).cogroup(links.groupBy(share))).applyInArrow(
        lambda residents, links: _members(residents, links, weights, tiling.value), POOLS.schema
    )
    roles = (F.bool_or(role).alias(role) for role in ("is_viewer", "is_candidate"))
    return members.groupBy("tile", "id").agg(*roles)


def _members(
    residents: pa.Table, links: pa.Table, weights: dict[int, int], tiling: Tiling
) -> pa.Table:
    """What some cells' residents add to the pools. Someone may stand in several roles."""
    viewers = residents.filter(residents["is_viewer"])
    ids = viewers["id"].to_numpy()
    homes = tiling.tile_of(ids, viewers["cell"].to_numpy())
    admirers, admired = to_ragged(viewers["admirers"], "<i8").flatten()
    is_dormant = residents["kind"].to_numpy() == DORMANT
    drawn = [
        _draw(residents.filter(among), links, links[stride].to_numpy(), weights, tiling.seed)
        for among, stride in ((~is_dormant, "active_stride"), (is_dormant, "dormant_stride"))
    ]
    return pa.concat_tables(
        [
            _rows(homes, ids, is_viewer=True, is_candidate=True),
            _rows(homes[admired], admirers, is_viewer=False, is_candidate=False),
            *(_rows(tiles, people, is_viewer=False, is_candidate=True) for tiles, people in drawn),
        ]
    )


def _rows(tiles: Array, ids: Array, **roles: bool) -> pa.Table:
    flags = {role: np.full(len(ids), holds) for role, holds in roles.items()}
    return pa.table({"tile": tiles, "id": ids, **flags})


def _link(tiling: Broadcast[Tiling], tiles: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    names = [column.split()[0] for column in LINKS.split(",")]
    for tile in (tile for batch in tiles for tile in batch["id"].to_pylist()):
        rows, km, *strides = tiling.value.reach(tile)
        cells = tiling.value.census.cell[rows]
        tile_column = np.full(len(rows), tile, np.int32)
        yield pa.record_batch([tile_column, cells, km, *strides], names)


def _draw(
    residents: pa.Table, links: pa.Table, strides: Array, weights: dict[int, int], seed: int
) -> tuple[Array, Array]:
    """Tiles, and a candidate for each."""
    ids, cells, kinds, radii = (column.to_numpy() for column in residents.columns[:4])
    tiles, sources, km = (column.to_numpy() for column in links.columns[:3])
    order = np.lexsort((hashing.mix(ids, ~seed), cells))  # shuffled anew each day
    cells = cells[order]
    names, rows = np.unique(kinds[order], return_inverse=True)
    samples = draw(
        np.searchsorted(cells, sources),
        np.searchsorted(cells, sources, "right"),
        np.array([weights[name] for name in names.tolist()], int)[rows],
        strides,
        offsets=hashing.uniform(hashing.mix(sources, seed) + tiles.astype(np.uint64)),
    )
    drawn, link = samples.flatten()
    reaches = radii[order[drawn]] >= km[link]
    return tiles[link[reaches]], ids[order[drawn[reaches]]]


def _publish(job: Job, tiling: Tiling) -> None:
    sizes = (
        job.lake.read(POOLS).groupBy("tile").agg(*map(F.count_if, ["is_viewer", "is_candidate"]))
    )
    rows = sizes.collect()
    with job.db.transaction(), job.db.cursor() as cursor:
        cursor.execute(SQL["clear_tiles"])
        with cursor.copy(SQL["copy_tiles"]) as copy:
            for tile, viewers, candidates in rows:
                areas = np.unique(tiling.census.area[tiling.home(tile)]).tolist()
                copy.write_row((tile, areas, viewers, candidates, tiling.work))
    pool_sizes = [candidates for *_, candidates in rows]
    job.counts.update(tiles=tiling.count, rows=sum(pool_sizes), largest_pool=max(pool_sizes))

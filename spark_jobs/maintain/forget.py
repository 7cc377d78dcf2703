"""Removing erased people from the newest version of a Delta table.

Ids never go into a DELETE's predicate, since Delta would keep that in its log.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from features.ragged import Array, Ragged
from spark_jobs.core.arrow import per_batch, to_binary, to_list, to_ragged
from spark_jobs.core.lake import Lake, Table
from spark_jobs.tables import DECKS, POOLS, SEEN, SHORTLISTS


def forget(lake: Lake, table: Table, people: Sequence[int]) -> None:
    is_erased = f"IN ({','.join(map(str, people))})"
    theirs = F.expr(" OR ".join(f"{column} {is_erased}" for column in table.people) or "false")
    rows = lake.read(table)
    if table in (POOLS, SHORTLISTS):  # half of a run, whose inputs are about to be vacuumed
        lake.overwrite(table, lake.empty(table))
    elif table == SEEN:
        admirers = F.expr(f"filter(admirers, admirer -> admirer NOT {is_erased})")
        lake.overwrite(
            table,
            rows.where(~theirs).withColumn("admirers", admirers),
            metadata=lake.metadata(table),
        )
    elif table == DECKS:
        decks = rows.where(~theirs)
        metadata = lake.metadata(table) | {"viewers": decks.count()}
        lake.overwrite(table, without_cards(decks, people), metadata=metadata)
    elif table.people:
        keys = rows.where(theirs).select(*table.people).distinct().alias("gone")
        same = " AND ".join(f"old.{column} = gone.{column}" for column in table.people)
        lake.delta(table).alias("old").merge(keys, same).whenMatchedDelete().execute()


def without_cards(decks: DataFrame, people: Sequence[int]) -> DataFrame:
    return decks.mapInArrow(per_batch(partial(_without_cards, np.array(people))), DECKS.schema)


def _without_cards(people: Array, decks: pa.RecordBatch) -> dict[str, Any]:
    cards, rows = to_ragged(decks["cards"], "<i8").flatten()
    sources, _ = to_ragged(decks["sources"], "u1").flatten()
    kept = ~np.isin(cards, people)
    lengths = np.bincount(rows[kept], minlength=len(decks))
    # A card's two chances, as one number. The first release stored none.
    chances = to_ragged(decks["chances"], "<u4")
    scored = chances.lengths > 0
    kept_chances = chances.flatten()[0][kept[scored[rows]]]
    return {name: decks[name] for name in decks.column_names} | {
        "cards": to_list(Ragged.from_lengths(cards[kept], lengths)),
        "sources": to_binary(Ragged.from_lengths(sources[kept], lengths)),
        "chances": to_binary(Ragged.from_lengths(kept_chances, lengths * scored)),
    }

"""Past swipes. Mutual likes become matches, and nobody is told of those that are history."""

from collections import Counter
from pathlib import Path

import numpy as np
import pyarrow as pa

from features.vocabulary import DAY, Decision
from infra.store import arrays
from infra.store.postgres import AsyncConnection, Connection, load_queries
from infra.store.swipes.interface import Loaded, SwipeStore
from matchdeck.importing import matches
from matchdeck.importing.kind import ADDED, UNCHANGED, UPDATED, Kind, Tally
from matchdeck.importing.reading.columns import NO, SUBJECT, YES, keywords, parsed
from matchdeck.importing.reading.dates import MOMENT
from matchdeck.importing.reading.source import DEFAULTS, Options
from matchdeck.importing.writing.loading import Outcome, load_here
from matchdeck.importing.writing.target import Target

SQL = load_queries(__file__, "swipes.sql")
OVERRULED = "left out for a decision that is stored"
SWIPE = np.dtype([("swiper", "i8"), ("target", "i8"), ("swiped_at", "i8"), ("decision", "i2")])
DECISIONS = {
    int(Decision.PASS): f"pass passed left swipeleft nope dislike disliked -1 {NO}",
    int(Decision.LIKE): f"like liked right swiperight {YES}",
    int(Decision.SUPER): "super superlike superliked up",
}


def import_swipes(db: Connection, file: Path | pa.Table, options: Options = DEFAULTS) -> Outcome:
    return load_here(KIND, db, file, options)


def _write(target: Target, rows: pa.Table) -> Tally:
    swipes = np.empty(len(rows), SWIPE)
    for name in SWIPE.names or ():
        swipes[name] = rows[name].cast(pa.int64())
    loaded: Loaded = target.swipes.run(_load, swipes)
    masks = {ADDED: loaded.added, UPDATED: loaded.replaced, UNCHANGED: loaded.unchanged}
    tally = Counter({outcome: int(mask.sum()) for outcome, mask in masks.items()})
    return tally + Counter({OVERRULED: len(swipes) - tally.total()})


async def _load(db: AsyncConnection, store: SwipeStore, swipes: np.ndarray) -> Loaded:
    async with db.transaction():
        loaded = await store.on(db).load(swipes)
        await db.execute(SQL["count"], _activity(swipes, loaded), prepare=False)
    return loaded


def _activity(swipes: np.ndarray, loaded: Loaded) -> dict[str, str]:
    """What the daily totals gain, less what they had for the swipes that were replaced."""
    gained, lost = swipes[loaded.added | loaded.replaced], swipes[loaded.replaced]
    lost["swiped_at"] = [1e6 * standing.swiped_at.timestamp() for standing in loaded.before]
    lost["decision"] = [standing.decision for standing in loaded.before]
    both, signs = np.append(gained, lost), np.repeat([1, -1], [len(gained), len(lost)])
    changes = pa.table(
        {
            "people": np.ascontiguousarray(both["swiper"]),
            "days": both["swiped_at"] // (DAY * 1_000_000),
            "swipes": signs,
            "likes": signs * (both["decision"] >= Decision.LIKE),
        }
    )
    totals = changes.group_by(["people", "days"], use_threads=False).aggregate(
        [("swipes", "sum"), ("likes", "sum")]
    )
    return {name: arrays.literal(totals[name].to_pylist()) for name in totals.column_names}


def _match(target: Target) -> int:
    target.swipes.finish_loading()
    return matches.from_likes(target)


KIND = Kind(
    columns={
        "swiper": SUBJECT,
        "target": SUBJECT,
        "decision": parsed(keywords(DECISIONS, "like, pass or super"), pa.int16()),
        "swiped_at": MOMENT,
    },
    people=("swiper", "target"),
    key=("swiper", "target"),
    order="swiped_at DESC, line DESC",
    superseded="left out for a later swipe on the same card",
    write=_write,
    finish=_match,
    rows_per_transaction=100_000,
    writers=2,
    tables=("pairs", "inbox"),
)

"""What each person who swiped during an experiment did, and what came of it."""

from datetime import datetime

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from features.hashing import mix
from features.ragged import Array
from features.vocabulary import Decision
from infra.store.postgres import Connection, load_queries
from infra.store.swipes import BlockingSwipeStore
from infra.store.swipes.interface import EVERYTHING

SQL = load_queries(__file__)

COUNTS = ("matches", "conversations", "likes", "swipes", "from_arm_0", "from_arm_1")
VIEWER = np.dtype([(name, "i8") for name in ("id", *COUNTS)])
_MATCH = np.dtype([("low", "i8"), ("high", "i8"), ("both_wrote", "?")])


def during(db: Connection, store: BlockingSwipeStore, start: datetime, end: datetime) -> Array:
    """A `VIEWER` for each. A match counts for them if they gave their like in this time too.

    The last two counts are of their swipes, by the arm that was recorded with the card.
    """
    found = db.cursor().stream(SQL["matches"], {"started_at": start, "until": end})
    matches = np.fromiter(found, _MATCH)
    matched = _pair_keys(matches["low"], matches["high"])
    outcomes = np.sort(matched), np.sort(matched[matches["both_wrote"]])
    is_live = ~pc.field("imported") & (pc.field("decision") != Decision.UNDONE.value)
    is_counted = is_live & (pc.field("swiped_at") < end)
    parts = []
    for part in range(store.parts):
        batches = store.changes(EVERYTHING, part, after=start)
        counts = [_count(pa.table(swipes).filter(is_counted), *outcomes) for swipes in batches]
        parts.append(_per_viewer(np.concatenate([np.empty(0, VIEWER), *counts])))
    return np.concatenate(parts)


def _count(swipes: pa.Table, matched: Array, talked: Array) -> Array:
    rows = np.zeros(len(swipes), VIEWER)
    rows["id"], rows["swipes"] = swipes["swiper"].to_numpy(), 1
    rows["likes"] = liked = swipes["decision"].to_numpy() >= Decision.LIKE
    pairs = _pair_keys(rows["id"], swipes["target"].to_numpy())
    for name, keys in (("matches", matched), ("conversations", talked)):
        rows[name] = liked & (keys.searchsorted(pairs, "right") > keys.searchsorted(pairs))
    for arm in (0, 1):
        rows[f"from_arm_{arm}"] = swipes["arm"].to_numpy() == arm
    return _per_viewer(rows)


def _per_viewer(rows: Array) -> Array:
    ids, viewer = np.unique(rows["id"], return_inverse=True)
    sums = (np.bincount(viewer, rows[name], len(ids)) for name in COUNTS)
    return np.asarray(np.rec.fromarrays([ids, *sums], VIEWER))


def _pair_keys(one: Array, other: Array) -> Array:
    """A 64-bit hash that is the same both ways round."""
    return mix(one) + mix(other)

"""The match upsert: Postgres holds the pair's lock while the swipe store is asked about its likes.

An undo takes the same lock, so a like cannot be withdrawn between that question and the match.
"""

from collections.abc import Iterable, Sequence

from infra.store import arrays
from infra.store.postgres import AsyncConnection, fetch, load_queries, transaction
from infra.store.swipes.interface import Pair, SwipeStore

SQL = load_queries(__file__, "matching.sql")
PAIRS_PER_TRANSACTION = 200  # it holds their profiles against edits


async def make_matches(
    db: AsyncConnection, swipes: SwipeStore, pairs: Iterable[Pair]
) -> dict[Pair, int]:
    """The id of each pair's active match, new or not, under both orders of the pair."""
    async with transaction(db):
        locked = await fetch(db, SQL["lock"], *arrays.columns(pairs))
        matches = [(low, high, match) for low, high, state, match in locked if state == "active"]
        unmatched = [(low, high) for low, high, state, _ in locked if state == "none"]
        standing = await swipes.on(db).standing([*unmatched, *(pair[::-1] for pair in unmatched)])
        due = []
        for pair in unmatched:
            likes = [s for s in (standing.get(pair), standing.get(pair[::-1])) if s and s.is_like]
            if len(likes) == 2:
                first, last = sorted(likes, key=lambda like: like.swiped_at)
                is_history = first.imported and last.imported
                due.append((*pair, last.swiped_at if is_history else None, first.distance_km))
        if due:
            matches += await fetch(db, SQL["make"], *map(list, zip(*due, strict=True)))
    return {pair: match for a, b, match in matches if match for pair in ((a, b), (b, a))}


async def make_missing_matches(
    db: AsyncConnection, swipes: SwipeStore, pairs: Sequence[Pair]
) -> int:
    """For any number of pairs, most of which may have matched before. Returns how many it made."""
    missing = await fetch(db, SQL["never_matched"], *arrays.columns(pairs)) if pairs else []
    made = 0
    for start in range(0, len(missing), PAIRS_PER_TRANSACTION):
        made += len(await make_matches(db, swipes, missing[start : start + PAIRS_PER_TRANSACTION]))
    return made // 2

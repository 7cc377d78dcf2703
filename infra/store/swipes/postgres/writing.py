"""Applying the rule to rows. Nearly every action is the first on its card, and is one insert."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from msgspec.structs import asdict, replace

from infra.store import arrays
from infra.store.postgres import AsyncConnection, fetch, load_queries
from infra.store.swipes import rule
from infra.store.swipes.interface import Added, Pair
from infra.store.swipes.rule import Action, Standing

SQL = load_queries(__file__, "writing.sql")


async def add(db: AsyncConnection, actions: Sequence[Action], at: datetime) -> list[Added]:
    """Call it in a transaction."""
    added = [Added(None, rule.after(None, action, at), False) for action in actions]
    pairs = [(action.swiper, action.target) for action in actions]
    firsts = dict(zip(reversed(pairs), reversed(range(len(pairs))), strict=True))
    new = {pair: i for pair, i in firsts.items() if added[i].after}
    if new:
        rows = [
            (a.swiper, a.target, a.decision, a.client_time or 0, a.distance_km, *a.origin)
            for a in map(actions.__getitem__, new.values())
        ]
        for *pair, is_inserted in await fetch(db, SQL["insert"], at, *arrays.columns(rows)):
            if is_inserted:  # and reported, because it is liked back
                added[new[*pair]] = replace(added[new[*pair]], liked_back=True)
            else:
                del new[*pair]
    if len(new) < len(actions):
        others = [i for i, pair in enumerate(pairs) if new.get(pair) != i]
        results = await revise(db, [(actions[i], at) for i in others])
        for i, result in zip(others, results, strict=True):
            added[i] = result
    return added


async def revise(db: AsyncConnection, actions: Sequence[tuple[Action, datetime]]) -> list[Added]:
    """Apply actions, each with its time, to cards that may have a row. Call it in a transaction."""
    pairs = {(action.swiper, action.target) for action, _ in actions}
    stored, liked_back = dict[Pair, Standing](), set[Pair]()
    for swiper, target, is_liked, *row in await fetch(db, SQL["lock"], *arrays.columns(pairs)):
        if row[0] is not None:
            stored[swiper, target] = Standing(*row)
        if is_liked:
            liked_back.add((swiper, target))

    standing, causes, results = dict(stored), dict[Pair, Action](), []
    for action, at in actions:
        pair = action.swiper, action.target
        after = rule.after(standing.get(pair), action, at)
        results.append(Added(standing.get(pair), after, pair in liked_back))
        if after:
            standing[pair] = after
        if results[-1].is_change:
            causes[pair] = action
            if not action.imported and action.decision >= rule.LIKE:
                await db.execute(SQL["count_like"], [action.swiper, action.decision, at])

    changed = [pair for pair in sorted(standing) if standing[pair] != stored.get(pair)]
    if changed:
        rows = [_revised(pair, standing[pair], causes.get(pair)) for pair in changed]
        await db.cursor().executemany(SQL["store"], rows)
    if undone := [pair for pair, cause in causes.items() if cause.decision == rule.UNDONE]:
        await db.execute(SQL["mark_unanswered"], arrays.columns(undone))
    return results


def _revised(pair: Pair, standing: Standing, cause: Action | None) -> dict[str, Any]:
    """A row keeps the origin of its card until another swipe replaces it."""
    is_swipe = cause is not None and cause.decision != rule.UNDONE
    origin = cause.origin if cause and is_swipe else rule.NO_ORIGIN
    return asdict(standing) | {
        "swiper": pair[0],
        "target": pair[1],
        "is_swipe": is_swipe,
        "origin": arrays.literal(origin),
    }

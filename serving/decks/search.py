"""The live query: an exact search of Postgres for people whom a viewer may see.

Ids are random, so the search walks the circle of ids from a random start and stops when it has
enough. A viewer with few eligible people gets them all, after one pass over a narrow index.
"""

import random
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from psycopg.rows import dict_row

from features.people import People
from serving.core import arrays
from serving.core.services import Services
from serving.decks.gate import ViewerState
from serving.decks.sql import SQL, for_viewer

ID_SPACE = 2**63
# How far round the circle each step reaches. Within a step, near areas come first. The first is
# so short that it never fills a sample alone, which leaves the farthest person a chance too.
STEPS = (0, *(ID_SPACE >> shift for shift in range(14, -1, -2)))


def id_ranges(start: int) -> list[tuple[int, int]]:
    """Ever wider ranges, with both ends, that hold every id exactly once."""
    ranges = []
    for begin, end in pairwise(STEPS):
        low, high = (start + begin) % ID_SPACE, (start + end - 1) % ID_SPACE
        ranges += [(low, high)] if low <= high else [(low, ID_SPACE - 1), (0, high)]
    return ranges


async def scan(
    services: Services, query: str, viewer: int, areas: Sequence[int], seed: str, **parameters: Any
) -> list[Any]:
    """Run a query that is built on `suitable`."""
    lows, highs = zip(*id_ranges(random.Random(seed).randrange(ID_SPACE)), strict=True)
    parameters |= {
        "areas": arrays.literal(areas),
        "lows": arrays.literal(lows),
        "highs": arrays.literal(highs),
    }
    async with services.transaction() as db:
        await db.execute(SQL["search_settings"])
        return await (await db.execute(query, parameters | for_viewer(viewer))).fetchall()


async def sample(
    services: Services, viewer: ViewerState, count: int, kept: Sequence[int], seed: str
) -> list[int]:
    """`count` eligible people outside `kept`. Fewer means that there are no others."""
    rows = await scan(
        services,
        SQL["search"],
        viewer.id,
        viewer.areas,
        seed,
        kept=arrays.literal(kept),
        limit=count,
    )
    return [person for (person,) in rows]


async def admirers(services: Services, viewer: int) -> list[int]:
    return [row.id for row in await services.fetch(SQL["admirers"], **for_viewer(viewer))]


async def describe(services: Services, ids: Iterable[int]) -> list[dict[str, Any]]:
    """What the deck builder needs to know of those who are visible, in no order."""
    async with services.pool.connection() as db:
        cursor = db.cursor(row_factory=dict_row, binary=True)
        return await (await cursor.execute(SQL["people"], {"ids": arrays.literal(ids)})).fetchall()


def as_people(
    rows: list[dict[str, Any]], viewer: int, admirers: Sequence[int], now: float
) -> tuple[People, People]:
    """The viewer and their candidates, from the rows that describe them all."""
    columns = {name: [row[name] for row in rows] for name in rows[0]}
    admired_by = np.array(admirers, "<i8").tobytes()
    columns["admirers"] = [admired_by if person == viewer else None for person in columns["id"]]
    everyone = People(columns, now)
    return everyone[everyone.id == viewer], everyone[everyone.id != viewer]

"""The live search of Postgres for people whom a viewer may see.

Ids are random, so the search walks the circle of ids from a random start and stops when it has
enough. A viewer with few eligible people gets them all, after one pass over a narrow index.
"""

import random
from collections.abc import AsyncIterator, Collection, Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from features.people import People
from features.ragged import Ragged
from infra.store import arrays
from serving.core.services import Services
from serving.decks import packing
from serving.decks.sql import SQL, for_viewer

FIRST_ID, ID_SPACE = 10**18, 8 * 10**18  # what `random_id` draws from
# How far round the circle each step reaches. Within a step, near areas come first. The first is
# so short that it never fills a sample alone, which leaves the farthest person a chance too.
STEPS = (0, *(ID_SPACE >> shift for shift in (10, 5, 2, 0)))
GROWTH = 4


class Sample(NamedTuple):
    """People who pass the quick forms of the rules. The rules themselves have the last word."""

    ids: list[int]
    is_everyone: bool


@dataclass(frozen=True)
class Search:
    services: Services
    viewer: int
    areas: Collection[int]
    seed: str = ""
    query: str = SQL["search"]
    parameters: Mapping[str, Any] = field(default_factory=dict)  # for a query that takes more

    async def samples(self, count: int, skipped: Collection[int] = ()) -> AsyncIterator[Sample]:
        """Ever larger samples, until one holds everyone. Each starts with the one before."""
        while True:
            yield (sample := await self._sample(count, set(skipped)))
            if sample.is_everyone:
                return
            count *= GROWTH

    async def unswiped(self, count: int, skipped: Collection[int] = ()) -> AsyncIterator[Sample]:
        """The same, without those whom the viewer has swiped.

        Their whole history is read only if they have swiped most of the first sample.
        """
        first = await self._sample(count, set(skipped))
        decided = (await self.services.swipes.glance(self.viewer, first.ids)).decided
        if first.is_everyone or len(decided) < len(first.ids) / 2:
            yield first._replace(ids=[person for person in first.ids if person not in decided])
            count *= GROWTH
        if not first.is_everyone:
            everyone_swiped = await self.services.swipes.decided_by(self.viewer)
            async for sample in self.samples(count, [*skipped, *everyone_swiped]):
                yield sample

    async def _sample(self, count: int, skipped: set[int]) -> Sample:
        lows, highs = zip(*id_ranges(random.Random(self.seed).randrange(ID_SPACE)), strict=True)
        (packed,) = await packing.fetch_packed(
            self.services,
            self.query,
            areas=arrays.literal(self.areas),
            lows=arrays.literal(lows),
            highs=arrays.literal(highs),
            limit=count + len(skipped),
            **for_viewer(self.viewer),
            **self.parameters,
        )
        ids = [person for person in packing.numbers(packed).tolist() if person not in skipped]
        return Sample(ids[:count], is_everyone=len(ids) < count)


def id_ranges(start: int) -> list[tuple[int, int]]:
    """Ever wider ranges, with both ends, that hold every id exactly once."""
    ranges = []
    for begin, end in pairwise(STEPS):
        low, high = (start + begin) % ID_SPACE, (start + end - 1) % ID_SPACE
        ranges += [(low, high)] if low <= high else [(low, ID_SPACE - 1), (0, high)]
    return [
        (FIRST_ID + low if low else 0, FIRST_ID + high if high < ID_SPACE - 1 else 2**63 - 1)
        for low, high in ranges
    ]


async def describe(
    services: Services,
    viewer: int,
    now: float,
    candidates: Collection[int],
    others: Collection[int] = (),
    admirers: Collection[int] = (),
) -> People:
    """The viewer, the candidates whom they may see, and any others, in no order."""
    whoever = [viewer, *others]
    row = await packing.fetch_packed(
        services,
        SQL["people"],
        ids=arrays.literal(sorted({*candidates, *whoever})),
        whoever=arrays.literal(whoever),
        **for_viewer(viewer),
    )
    columns: dict[str, Any] = packing.columns(row)
    del columns["wanted"]  # Postgres has applied the filters, which NumPy would be slow to repeat
    lengths = len(admirers) * (columns["id"] == viewer)
    columns["admirers"] = Ragged.from_lengths(np.fromiter(admirers, np.int64), lengths)
    return People(columns, now)

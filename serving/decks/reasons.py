"""Why a deck is empty, and so what its viewer can do about it."""

from typing import Literal

from cachetools import TTLCache

from features import geo
from features.vocabulary import MAX_DISTANCE_KM
from infra.store import arrays
from serving.core.services import Services
from serving.decks.builds import Builds
from serving.decks.gate import ViewerState
from serving.decks.search import Search
from serving.decks.sql import LOOSENED, for_viewer

Reason = Literal[
    "paused", "all_held", "widen_distance", "widen_preferences", "seen_everyone", "nobody_nearby"
]
FIRST_SAMPLE = 50


class Reasons:
    """Finding one takes searches, so it is kept while the viewer polls."""

    def __init__(self, services: Services) -> None:
        self._services = services
        lifetime = services.settings.deck_refresh.total_seconds()
        self._known: TTLCache[tuple[int, int, int], Reason] = TTLCache(100_000, lifetime)

    def forget(self, viewer: ViewerState) -> None:
        self._known.pop((viewer.id, viewer.version, viewer.cell), None)

    async def find(self, viewer: ViewerState) -> Reason:
        key = viewer.id, viewer.version, viewer.cell
        if (reason := self._known.get(key)) is None:
            async with self._services.shared(Builds).slots:
                reason = self._known[key] = self._known.get(key) or await self._diagnose(viewer)
        return reason

    async def _diagnose(self, viewer: ViewerState) -> Reason:
        radius = viewer.max_distance_km
        if radius < MAX_DISTANCE_KM and await self._would_find(viewer, MAX_DISTANCE_KM):
            return "widen_distance"
        if await self._would_find(viewer, radius, anyone=True):
            return "widen_preferences"
        if await self._would_find(viewer, radius, swiped=True):
            return "seen_everyone"
        return "nobody_nearby"

    async def _would_find(
        self, viewer: ViewerState, radius: int, *, anyone: bool = False, swiped: bool = False
    ) -> bool:
        """With this radius and, for `anyone`, with no range of ages, required interest or filter.

        With `swiped`, those whom the viewer has swiped or matched count too.
        """
        wider, areas = {"radius": radius, "anyone": anyone}, geo.cover(viewer.cell, radius)
        search = Search(self._services, viewer.id, areas, "", LOOSENED["search"], wider)
        query = LOOSENED["any_suitable" if swiped else "any_allowed"]
        async for sample in (search.samples if swiped else search.unswiped)(FIRST_SAMPLE):
            ids = arrays.literal(sample.ids)
            if await self._services.fetch(query, ids=ids, **for_viewer(viewer.id), **wider):
                return True
        return False

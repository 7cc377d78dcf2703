"""Why a deck is empty, and so what its viewer can do about it."""

from typing import Literal

from cachetools import TTLCache

from features import geo
from features.vocabulary import MAX_DISTANCE_KM
from serving.core.services import Services
from serving.decks.builds import Builds
from serving.decks.gate import ViewerState
from serving.decks.search import scan
from serving.decks.sql import SEARCH_LOOSENED, SQL

Reason = Literal[
    "paused", "all_held", "widen_distance", "widen_preferences", "seen_everyone", "nobody_nearby"
]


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
        if radius < MAX_DISTANCE_KM and await self._would_find(viewer, MAX_DISTANCE_KM, False):
            return "widen_distance"
        if await self._would_find(viewer, radius, True):
            return "widen_preferences"
        if await scan(self._services, SQL["has_swiped_nearby"], viewer.id, viewer.areas, ""):
            return "seen_everyone"
        return "nobody_nearby"

    async def _would_find(self, viewer: ViewerState, radius: int, anyone: bool) -> bool:
        """With this radius and, for `anyone`, with no range of ages and no required interest."""
        areas = geo.cover(viewer.cell, radius)
        loosened = {"radius": radius, "anyone": anyone, "kept": "{}", "limit": 1}
        return bool(await scan(self._services, SEARCH_LOOSENED, viewer.id, areas, "", **loosened))

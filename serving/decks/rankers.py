"""Which model each viewer gets, kept in step with the registry."""

import asyncio
import logging
import time
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from features.impressions import Impressions
from features.vocabulary import SIMPLE_ORDER
from infra.store.postgres import connect
from models import registry
from models.scoring.model import Model
from models.scoring.rankers import Ranker, for_one_viewer, simple_order
from serving.core.services import Services

log = logging.getLogger(__name__)

POLL_SECONDS = 1
REST_SECONDS = 60  # after a model fails to score; then it is tried again
FIRST_LOAD_SECONDS = 3  # how long a new process lets a build wait for its model


@dataclass(frozen=True)
class Assignment:
    model_version: int
    arm: int
    ranker: Ranker

    def simplified(self) -> "Assignment":
        return Assignment(SIMPLE_ORDER, self.arm, simple_order)


class Rankers:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._in_service = registry.InService()
        self._working: dict[int, Ranker] = {}
        self._resting_until: dict[int, float] = {}
        self.loaded = asyncio.Event()

    @property
    def impressions(self) -> Impressions | None:
        return self._in_service.impressions

    def assign(self, viewer: int) -> Assignment:
        """A model that is broken stands aside for the simple order."""
        arm = (
            int(self._in_service.arm_of(np.array([viewer]))[0])
            if self._in_service.experiment
            else 0
        )
        version = self._in_service.arms[arm].version
        if version in self._working and time.monotonic() >= self._resting_until.get(version, 0):
            return Assignment(version, arm, self._working[version])
        return Assignment(SIMPLE_ORDER, arm, simple_order)

    def set_aside(self, version: int) -> None:
        log.exception("Model version %s failed; the simple order takes its place", version)
        self._resting_until[version] = time.monotonic() + REST_SECONDS

    async def settled(self) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self.loaded.wait(), FIRST_LOAD_SECONDS)

    async def follow(self) -> None:
        seen = None
        while True:
            async with self._services.pool.connection() as db:
                serving = await (await db.execute(registry.SQL["in_service"])).fetchone()
            if serving != seen:
                await self.load()
                seen = serving
            await asyncio.sleep(POLL_SECONDS)

    async def load(self) -> None:
        self._in_service, self._working = await asyncio.to_thread(self._read)
        self.loaded.set()

    def _read(self) -> tuple[registry.InService, dict[int, Ranker]]:
        with connect(self._services.settings) as db:
            in_service = registry.in_service(db, self._in_service)
        working: dict[int, Ranker] = {}
        for arm in in_service.arms:
            if arm.artifact is not None:
                try:
                    working[arm.version] = for_one_viewer(Model.decode(arm.artifact))
                except Exception:
                    self.set_aside(arm.version)
        return in_service, working


async def follow_registry(services: Services) -> None:
    await services.shared(Rankers).follow()

"""When live builds run: one per viewer, in turn, and reads before refills."""

import asyncio
import time

from infra.store.decks import Deck
from serving.core.pool import BORROWER
from serving.core.problems import Unavailable
from serving.core.services import Services
from serving.decks.cache import DeckCache
from serving.decks.compose import BuildRequest, compose
from serving.decks.rankers import Rankers

SLOTS = 3  # builds at once: enough to keep Postgres and this process both at work
MAX_WAIT_SECONDS = 5  # for a slot; then the read is refused
MAX_REFILLS = 200  # waiting; a read that finds no room asks again next time


class Builds:
    def __init__(self, services: Services) -> None:
        self._services = services
        self.slots = asyncio.Semaphore(SLOTS)
        self._running: dict[int, asyncio.Task[Deck | None]] = {}
        self._refills: dict[int, BuildRequest] = {}
        self._has_refills = asyncio.Event()

    async def build(self, request: BuildRequest, *, is_awaited: bool = True) -> Deck | None:
        """Build and store a deck, or share the viewer's build that is under way."""
        viewer = request.viewer.id
        self._refills.pop(viewer, None)
        if viewer not in self._running:
            self._running[viewer] = task = asyncio.create_task(self._build(request, is_awaited))
            task.add_done_callback(lambda _: self._running.pop(viewer))
        return await asyncio.shield(self._running[viewer])

    def refill(self, request: BuildRequest) -> None:
        """Build when there is time."""
        if request.viewer.id not in self._running and len(self._refills) < MAX_REFILLS:
            self._refills[request.viewer.id] = request
            self._has_refills.set()

    async def refill_forever(self) -> None:
        """One at a time, behind every waiting read, and at most half of the time."""
        while await self._has_refills.wait():
            started = time.monotonic()
            if not self._refills:
                self._has_refills.clear()
            elif self._running:
                await asyncio.wait(self._running.values())
            else:
                await self.build(next(iter(self._refills.values())), is_awaited=False)
                await asyncio.sleep(time.monotonic() - started)

    async def _build(self, request: BuildRequest, is_awaited: bool) -> Deck | None:
        BORROWER.set(None)  # or it would hold the slot while behind its viewer's other requests
        await self._services.shared(Rankers).settled()
        deadline = time.monotonic() + self._services.settings.build_deadline.total_seconds()
        try:
            await asyncio.wait_for(self.slots.acquire(), MAX_WAIT_SECONDS)
        except TimeoutError:
            raise Unavailable from None
        try:
            in_time = not is_awaited or time.monotonic() < deadline
            deck = await compose(self._services, request, in_time, len(self._running) >= SLOTS)
        finally:
            self.slots.release()
        if deck:
            await self._services.shared(DeckCache).put(request.viewer.id, deck)
        return deck


async def refill_decks(services: Services) -> None:
    await services.shared(Builds).refill_forever()

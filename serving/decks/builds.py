"""Live builds: one at a time per viewer, few at a time per process, and off the event loop."""

import asyncio
import time
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from features.ragged import Array
from features.vocabulary import Source
from infra.store.decks import Deck
from infra.store.registry import SIMPLE_ORDER
from models.builder import build_decks
from models.plan import Plan
from models.rankers import Ranker, simple_order
from serving.core.problems import Unavailable
from serving.core.services import Services
from serving.decks import metrics, search
from serving.decks.gate import Seeker, still_open
from serving.decks.mixing import freshen
from serving.decks.rankers import Assignment, Rankers
from serving.decks.shelf import Shelf

SLOTS = 2  # builds at once, so that they never hold the connections that swipes need
MAX_WAIT_SECONDS = 5  # for a slot; then the read is refused
MAX_REFILLS = 200  # waiting; a read that finds no room asks again next time


@dataclass(frozen=True)
class Order:
    seeker: Seeker
    base: Deck | None  # its open cards stay on top, in their order
    size: int  # cards to add
    held: Collection[int]


class Builds:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._rankers = services.shared(Rankers)
        self.slots = asyncio.Semaphore(SLOTS)
        self._running: dict[int, asyncio.Task[Deck]] = {}
        self._refills: dict[int, Order] = {}
        self._has_refills = asyncio.Event()

    async def build(self, order: Order) -> Deck:
        """Build and store a deck, or share the viewer's build that is under way."""
        viewer = order.seeker.id
        self._refills.pop(viewer, None)
        if viewer not in self._running:
            self._running[viewer] = task = asyncio.create_task(self._build(order))
            task.add_done_callback(lambda _: self._running.pop(viewer))
        return await asyncio.shield(self._running[viewer])

    def refill(self, order: Order) -> None:
        """Build when there is time."""
        if order.seeker.id not in self._running and len(self._refills) < MAX_REFILLS:
            self._refills[order.seeker.id] = order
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
                await self.build(next(iter(self._refills.values())))
                await asyncio.sleep(time.monotonic() - started)

    async def _build(self, order: Order) -> Deck:
        await self._rankers.settled()
        deadline = time.monotonic() + self._services.settings.build_deadline.total_seconds()
        try:
            await asyncio.wait_for(self.slots.acquire(), MAX_WAIT_SECONDS)
        except TimeoutError:
            raise Unavailable from None
        try:
            deck = await self._compose(order, in_time=time.monotonic() < deadline)
        finally:
            self.slots.release()
        await self._services.shared(Shelf).put(order.seeker.id, deck)
        return deck

    async def _compose(self, order: Order, in_time: bool) -> Deck:
        """Retrieve, describe, score, pick, mix."""
        services, seeker, started = self._services, order.seeker, time.monotonic()
        base = await still_open(services, seeker.id, order.base) if order.base else None
        kept = base.by_card() if base else {}

        count = max(order.size + 1, services.settings.live_budget if in_time else 0)
        # Without Redis a deck must come out the same all day, yet each refill wants new people.
        seed = f"{seeker.id} {seeker.now // 86400} {base.as_of if base else 0}"
        found = await search.sample(services, seeker, count, list(kept), seed)
        admirers = [card for card in await search.admirers(services, seeker.id) if card not in kept]
        columns = await search.describe(services, list({seeker.id, *found, *admirers}))

        wanted = self._rankers.assign(seeker.id)
        assignment = wanted if in_time else _simply(wanted)
        try:
            cards = await asyncio.to_thread(self._rank, order, columns, admirers, assignment.ranker)
        except Exception:
            self._rankers.give_up(assignment.model_version)
            assignment = _simply(wanted)
            cards = await asyncio.to_thread(self._rank, order, columns, admirers, simple_order)

        sources = np.where(cards["source"] == Source.BATCH, Source.LIVE, cards["source"])
        deck = Deck(
            seeker.version, seeker.now, assignment.model_version, assignment.arm, cards["id"],
            sources, complete=set(found) <= set(cards["id"].tolist()),
        )  # fmt: skip
        deck = await freshen(services, seeker, deck, order.held)
        if base:
            added = {card: why for card, why in deck.by_card().items() if card not in kept}
            deck = replace(deck.holding(kept | added), mixed_at=base.mixed_at)

        kind = "model" if deck.model_version else "simple" if in_time else "fallback"
        metrics.BUILD.labels(kind).observe(time.monotonic() - started)
        return deck

    def _rank(
        self, order: Order, columns: dict[str, Any], admirers: list[int], ranker: Ranker
    ) -> Array:
        viewer, candidates = search.split(
            columns, order.seeker, np.array(admirers, "<i8").tobytes()
        )
        plan = Plan(seed=int(order.seeker.now // 86400), deck_size=order.size)
        (cards,) = build_decks(viewer, candidates, ranker, plan)
        return cards[cards["id"] != 0]


def _simply(assignment: Assignment) -> Assignment:
    return Assignment(SIMPLE_ORDER, assignment.arm, simple_order)


async def refill_decks(services: Services) -> None:
    await services.shared(Builds).refill_forever()

"""One live build: retrieve, describe, score, pick, mix."""

import asyncio
import time
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from features.ragged import Array
from features.vocabulary import DAY, Source
from infra.store.decks import Deck
from models.decks.builder import build_decks
from models.decks.plan import Plan
from models.scoring.rankers import Ranker
from serving.core.services import Services
from serving.decks import metrics, search
from serving.decks.gate import Seeker, still_open
from serving.decks.mixing import freshen
from serving.decks.rankers import Rankers


@dataclass(frozen=True)
class Order:
    seeker: Seeker
    base: Deck | None  # its open cards stay on top, in their order
    size: int  # cards to add
    held: Collection[int]  # cards that the client has already


async def compose(services: Services, order: Order, in_time: bool) -> Deck | None:
    """A late build scores only as many as it needs, in the simple order. A viewer who has
    paused or left meanwhile gets None."""
    seeker, base, started = order.seeker, order.base, time.monotonic()
    if base:
        base = await freshen(services, seeker, base, order.held)
        base = await still_open(services, seeker.id, base)
    deck = await _new_cards(services, order, base, in_time)
    if deck is None:
        return None
    deck = await freshen(services, seeker, deck, order.held)
    if base:
        kept = base.by_card()
        deck = deck.holding(kept | deck.by_card() | kept)
    kind = "model" if deck.model_version else "simple" if in_time else "fallback"
    metrics.BUILD.labels(kind).observe(time.monotonic() - started)
    return deck


async def _new_cards(
    services: Services, order: Order, base: Deck | None, in_time: bool
) -> Deck | None:
    seeker, kept = order.seeker, base.cards.tolist() if base else []
    # One more than the deck takes, so that a deck which takes them all is known to be complete.
    count = max(order.size + 1, services.settings.live_budget if in_time else 0)
    # A lost deck should come back the same all day, yet each refill wants another sample.
    seed = f"{seeker.id} {seeker.now // DAY} {base.as_of if base else 0}"
    found = await search.sample(services, seeker, count, kept, seed)
    admirers = [card for card in await search.admirers(services, seeker.id) if card not in kept]
    rows = await search.describe(services, {seeker.id, *found, *admirers})
    if not any(row["id"] == seeker.id for row in rows):
        return None

    def pick(ranker: Ranker) -> Array:
        viewer, candidates = search.as_people(rows, seeker.id, admirers, seeker.now)
        plan = replace(Plan.of(services.settings, seeker.now), deck_size=order.size, budget=0)
        (cards,) = build_decks(viewer, candidates, ranker, plan)
        return cards[cards["id"] != 0]

    rankers = services.shared(Rankers)
    used = rankers.assign(seeker.id) if in_time else rankers.assign(seeker.id).simplified()
    try:
        cards = await asyncio.to_thread(pick, used.ranker)
    except Exception:
        broken, used = used, used.simplified()
        cards = await asyncio.to_thread(pick, used.ranker)  # if this works, the model is to blame
        rankers.set_aside(broken.model_version)

    sources = np.where(cards["source"] == Source.BATCH, Source.LIVE, cards["source"])
    deck = Deck(seeker.version, seeker.now, used.model_version, used.arm, cards["id"], sources)
    return replace(deck, complete=set(found) <= set(cards["id"].tolist()))

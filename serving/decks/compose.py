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
from models.decks.options import DeckOptions
from models.scoring.rankers import Ranker
from serving.core.services import Services
from serving.decks import metrics, search
from serving.decks.gate import ViewerState, still_open
from serving.decks.mixing import mix_in_arrivals
from serving.decks.rankers import Rankers


@dataclass(frozen=True)
class BuildRequest:
    viewer: ViewerState
    base: Deck | None  # its open cards stay on top, in their order
    size: int  # cards to add
    held: Collection[int]  # cards that the client has already


async def compose(services: Services, request: BuildRequest, in_time: bool) -> Deck | None:
    """A late build scores only as many as it needs, in the simple order. A viewer who has
    paused or left meanwhile gets None."""
    viewer, base, started = request.viewer, request.base, time.monotonic()
    if base:
        base = await mix_in_arrivals(services, viewer, base, request.held)
        base = await still_open(services, viewer.id, base)
    deck = await _new_cards(services, request, base, in_time)
    if deck is None:
        return None
    deck = await mix_in_arrivals(services, viewer, deck, request.held)
    if base:
        deck = deck.behind(base)
    kind = "model" if deck.model_version else "simple" if in_time else "fallback"
    metrics.BUILD.labels(kind).observe(time.monotonic() - started)
    return deck


async def _new_cards(
    services: Services, request: BuildRequest, base: Deck | None, in_time: bool
) -> Deck | None:
    viewer, kept = request.viewer, base.cards.tolist() if base else []
    # One more than the deck takes, so that a deck which takes them all is known to be complete.
    count = max(request.size + 1, services.settings.live_budget if in_time else 0)
    # A lost deck should come back the same all day, yet each refill wants another sample.
    seed = f"{viewer.id} {viewer.now // DAY} {base.as_of if base else 0}"
    found = await search.sample(services, viewer, count, kept, seed)
    admirers = [card for card in await search.admirers(services, viewer.id) if card not in kept]
    rows = await search.describe(services, {viewer.id, *found, *admirers})
    if not any(row["id"] == viewer.id for row in rows):
        return None

    def pick(ranker: Ranker) -> Array:
        person, candidates = search.as_people(rows, viewer.id, admirers, viewer.now)
        options = replace(
            DeckOptions.of(services.settings, viewer.now), deck_size=request.size, budget=0
        )
        (cards,) = build_decks(person, candidates, ranker, options)
        return cards[cards["id"] != 0]

    rankers = services.shared(Rankers)
    used = rankers.assign(viewer.id) if in_time else rankers.assign(viewer.id).simplified()
    try:
        cards = await asyncio.to_thread(pick, used.ranker)
    except Exception:
        broken, used = used, used.simplified()
        cards = await asyncio.to_thread(pick, used.ranker)  # if this works, the model is to blame
        rankers.set_aside(broken.model_version)

    sources = np.where(cards["source"] == Source.BATCH, Source.LIVE, cards["source"])
    deck = Deck(viewer.version, viewer.now, used.model_version, used.arm, cards["id"], sources)
    return replace(deck, complete=set(found) <= set(cards["id"].tolist()))

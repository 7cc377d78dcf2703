"""One live build: search, describe, score, pick, mix."""

import time
from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import UTC, datetime

import numpy as np

from features import behaviour, impressions
from features.people import People
from features.ragged import Array
from features.vocabulary import DAY, Source
from infra.store.decks import Deck
from models.decks.builder import build_deck
from models.decks.options import DeckOptions
from models.decks.pairs import every_pair
from models.scoring.rankers import Ranker
from serving.core.services import Services
from serving.decks import arrivals, gate, learning, metrics
from serving.decks.gate import ViewerState
from serving.decks.mixing import mix_in_arrivals, most_hidden_likers
from serving.decks.rankers import Rankers
from serving.decks.search import Search, describe

EVER = datetime.fromtimestamp(0, UTC)
RUSHED_SHARE = 0.4  # of the live budget


@dataclass(frozen=True)
class BuildRequest:
    viewer: ViewerState
    base: Deck | None  # its open cards stay on top, in their order
    size: int  # cards to add
    held: Collection[int]  # cards that the client has already
    reconsidered: Collection[int] = ()  # cards of an earlier deck, to compete with the new ones


async def compose(
    services: Services, request: BuildRequest, in_time: bool, is_rushed: bool = False
) -> Deck | None:
    """A rushed build picks from a smaller sample. A late one scores only as many as it needs, in
    the simple order. A viewer who has paused or left meanwhile gets None."""
    viewer, base, started = request.viewer, request.base, time.monotonic()
    by_swipe = await arrivals.by_swipe(services, viewer.id, EVER)
    if base:
        since = gate.news_since(base).timestamp()
        news = [arrival for arrival in by_swipe if arrival.at > since or arrival.kind == "super"]
        base = await mix_in_arrivals(services, viewer, base, request.held, news)
        base = (await gate.check(services, viewer.id, base.cards.tolist())).keep(base)

    kept = set(base.cards.tolist() if base else ())
    admirers = [each.id for each in by_swipe if each.kind in arrivals.LIKES and each.id not in kept]
    if not viewer.sees_likes:
        admirers = admirers[: most_hidden_likers(request.size)]
    sample = int(services.settings.live_budget * (RUSHED_SHARE if is_rushed else 1))
    people, is_everyone = await _find(services, request, kept, admirers, sample if in_time else 0)
    if viewer.id not in people.id:
        return None
    deck = await _rank(services, request, people, in_time)
    deck = replace(deck, complete=is_everyone and len(deck.cards) == len(people) - 1)
    deck = await mix_in_arrivals(services, viewer, deck, request.held, by_swipe)
    kind = "model" if deck.model_version else "simple" if in_time else "fallback"
    metrics.BUILD.labels(kind).observe(time.monotonic() - started)
    return deck.behind(base) if base else deck


async def _find(
    services: Services,
    request: BuildRequest,
    kept: Collection[int],
    admirers: Collection[int],
    wanted: int,
) -> tuple[People, bool]:
    """The viewer and their candidates, and whether there is nobody else."""
    viewer, base = request.viewer, request.base
    # One more than the deck takes, so that a deck which takes them all is known to be complete.
    count = max(request.size + 1, wanted)
    # A lost deck should come back the same all day, yet each refill wants another sample.
    seed = f"{viewer.id} {viewer.now // DAY} {base.as_of if base else 0}"
    async for sample in Search(services, viewer.id, viewer.areas, seed).unswiped(count, kept):
        candidates = [*sample.ids, *admirers, *request.reconsidered]
        people = await describe(services, viewer.id, viewer.now, candidates, admirers=admirers)
        if len(people) - 1 > max(request.size, count // 3):
            break
    return people, sample.is_everyone


async def _rank(services: Services, request: BuildRequest, people: People, in_time: bool) -> Deck:
    state, assigned = request.viewer, services.shared(Rankers).assign(request.viewer.id)
    assigned = assigned if in_time else assigned.simplified()
    if assigned.model_version:
        await learning.catch_up(services, state, people)
    impressions.give(people, services.shared(Rankers).impressions)
    viewer, candidates = people[people.id == state.id], people[people.id != state.id]
    options = DeckOptions.of(services.settings, state.now, request.size)

    def pick(ranker: Ranker) -> Array:
        """On the event loop: in a thread, each of its many small steps would wait for the GIL."""
        return build_deck(viewer, candidates, ranker, options, every_pair)

    try:
        cards = pick(assigned.ranker)
    except Exception:
        broken, assigned = assigned, assigned.simplified()
        cards = pick(assigned.ranker)  # if this works, blame the model
        services.shared(Rankers).set_aside(broken.model_version)

    return Deck(
        *(state.version, state.now, assigned.model_version, assigned.arm),
        cards=cards["id"],
        sources=np.where(cards["source"] == Source.BATCH, Source.LIVE, cards["source"]),
        cell=state.cell,
        swipes_then=int(behaviour.state(viewer)["swipes_given"].item()),
        chances=np.column_stack([cards["like"], cards["liked_back"]]),
    )

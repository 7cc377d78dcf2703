"""Learning from a viewer's latest swipes in a live build, ahead of the batch."""

import numpy as np

from features import behaviour, impressions
from features.people import People
from features.vocabulary import Decision
from models.learning import session
from serving.core.services import Services
from serving.decks.gate import ViewerState
from serving.decks.rankers import Rankers
from serving.decks.search import describe


async def catch_up(services: Services, viewer: ViewerState, people: People) -> None:
    """Replace the viewer's behaviour among `people`, before anything has read it."""
    latest = await services.swipes.latest(viewer.id, session.LATEST)
    row = people.id.tolist().index(viewer.id)
    times = np.array([swipe.swiped_at.timestamp() for swipe in latest])
    if not latest or not session.has_news(behaviour.decode(people.behaviour[[row]]), times):
        return
    known = await describe(services, viewer.id, viewer.now, [], [each.target for each in latest])
    impressions.give(known, services.shared(Rankers).impressions)
    rows = {person: place for place, person in enumerate(known.id.tolist())}
    usable = [n for n, swipe in enumerate(latest) if swipe.target in rows]
    if not usable or viewer.id not in rows:
        return
    record = session.refreshed(
        known[[rows[viewer.id]]],
        known[[rows[latest[n].target] for n in usable]],
        np.array([latest[n].decision >= Decision.LIKE for n in usable]),
        times[usable],
    )
    people.behaviour = people.behaviour.with_row(row, np.frombuffer(record, "<f4"))

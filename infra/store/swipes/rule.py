"""Which of a person's decisions on one card stands. Every store applies this rule, and no other.

The first swipe stands until it is undone. Requests are retried and overtake each other, so a swipe
and an undo are ordered by the phone's clock, for as long as that clock can be believed.
"""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from features.vocabulary import DAY, Decision

MOMENT_MS = 60_000  # a clock that is further out than this is wrong
LATE_MS = 30 * DAY * 1000  # nothing is on its way for this long: it has another clock

NO_ORIGIN = (None,) * 6

# As plain numbers, since looking up a member of an enum is slow.
UNDONE, LIKE, SUPER = Decision.UNDONE.value, Decision.LIKE.value, Decision.SUPER.value


@dataclass(slots=True)
class Action:
    """A swipe or, with `Decision.UNDONE`, an undo."""

    swiper: int
    target: int
    decision: int
    client_time: int | None = None  # ms by the phone's clock; none counts as the newest
    origin: tuple[Any, ...] = NO_ORIGIN  # infra.store.served.Served
    distance_km: int | None = None  # between the two at this moment
    imported: bool = False
    is_queued: bool = True  # false for an undo that is sent the moment that it is made


class Standing(Struct, frozen=True, gc=False):
    """What a person's actions on one card have come to."""

    decision: int
    swiped_at: datetime  # when `decision` was set, by our clock
    client_time: int = 0  # the latest that said the same; 0 if none had a time
    replaced_time: int | None = None  # the `client_time` of the decision before this one
    revision: int = 1  # rises whenever `decision` changes, and only then
    imported: bool = False
    distance_km: int | None = None

    @property
    def is_like(self) -> bool:
        return self.decision >= LIKE


def after(standing: Standing | None, action: Action, at: datetime) -> Standing | None:
    """What stands once the action has arrived. An imported action has its own time as `at`."""
    if standing is None:
        if action.decision == UNDONE and action.client_time is None:
            return None  # there is nothing to undo, and no time for a late swipe to lose to
        time = action.client_time or 0
        return Standing(action.decision, at, time, None, 1, action.imported, action.distance_km)
    if action.imported:  # history is corrected only by later history
        if not standing.imported or at <= standing.swiped_at:
            return standing
        revision = standing.revision + (action.decision != standing.decision)
        return replace(standing, decision=action.decision, swiped_at=at, revision=revision)
    if not _is_newer(action, standing, at):
        return standing
    if action.decision == standing.decision:  # what came between them may still be on its way
        return replace(standing, client_time=action.client_time or standing.client_time)
    if UNDONE not in (action.decision, standing.decision):
        return standing
    return Standing(
        action.decision,
        at,
        client_time=action.client_time or _just_after(standing),
        replaced_time=standing.client_time or None,
        revision=standing.revision + 1,
        distance_km=action.distance_km,
    )


def _is_newer(action: Action, standing: Standing, at: datetime) -> bool:
    time, now = action.client_time, at.timestamp() * 1000
    if time is None:
        return True
    if time == standing.replaced_time and time != standing.client_time:
        return False  # a retry of what was replaced, whatever the clocks say
    lead = standing.client_time - time
    if standing.client_time > now + MOMENT_MS and abs(time - now) < lead:
        return True  # the clock was ahead, and has been put right
    wins_ties = action.decision == UNDONE
    is_clock_behind = lead > (LATE_MS if action.is_queued else MOMENT_MS)
    return lead < 0 or is_clock_behind or (lead == 0 and wins_ties)


def _just_after(standing: Standing) -> int:
    """A time for an action that has none, at which a retry of the one before loses to it."""
    is_undone = standing.decision == UNDONE
    return standing.client_time and standing.client_time + is_undone

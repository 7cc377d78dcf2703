"""Recording swipes and undos: Postgres admits them, and holds its locks until they are stored."""

from collections.abc import Sequence

from infra.store import arrays
from infra.store.postgres import fetch, load_queries
from infra.store.swipes.interface import Added
from serving.core.app_file import app_file
from serving.core.services import Services
from serving.notifications.super_likes import announce_super_likes
from serving.plans.allowances import unaffordable
from serving.stats.tally import Tally
from serving.swipes.swipe import UNDO, Swipe

SQL = load_queries(__file__)


async def record(services: Services, swipes: Sequence[Swipe]) -> None:
    """Commit the swipes, and record on each what became of it."""
    pairs = arrays.columns((swipe.swiper, swipe.target) for swipe in swipes)
    async with services.transaction() as db:
        ((at, active, plan_names, distances),) = await fetch(db, SQL["admit_swipes"], *pairs)
        plans = dict(zip(active, map(app_file(services).plan, plan_names), strict=True))
        for swipe, distance in zip(swipes, distances, strict=True):
            swipe.distance_km = distance
            if distance is None:
                swipe.refusal = "not_found" if swipe.swiper in plans else "inactive"
        store, in_reach = services.swipes.on(db), [s for s in swipes if not s.refusal]
        for place in await unaffordable(store, in_reach, plans, at):
            in_reach[place].refusal = "quota_spent"
        admitted = [swipe for swipe in in_reach if not swipe.refusal]
        results = await store.add(admitted, at)
        await announce_super_likes(db, admitted, results)
    _note(services, admitted, results)


async def undo(services: Services, action: Swipe) -> None:
    """It takes effect unless the two have matched, even while the other is out of reach."""
    async with services.transaction() as db:
        admission = await fetch(db, SQL["admit_undo"], action.swiper, action.target)
        if not admission:
            action.refusal = "not_found"
            return
        ((at, has_matched, is_in_reach),) = admission
        if has_matched:
            action.refusal = "already_matched"
            return
        (added,) = await services.swipes.on(db).add([action], at)
    _note(services, [action], [added])
    before = added.before
    has_swiped = before is not None and (before.decision != UNDO or before.revision > 1)
    if not is_in_reach and not has_swiped:  # as for someone who does not exist
        action.refusal = "not_found"


def _note(services: Services, swipes: Sequence[Swipe], results: Sequence[Added]) -> None:
    for swipe, added in zip(swipes, results, strict=True):
        swipe.standing = added.after.decision if added.after else UNDO
        swipe.liked_back = added.liked_back
    services.shared(Tally).decided(swipes, results)

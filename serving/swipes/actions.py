"""Carrying out one person's swipes and undos, in the order given."""

from collections.abc import Sequence
from itertools import groupby

from serving.auth.authenticator import Authenticator, Identity
from serving.core.services import Services
from serving.plans.subscriptions import plan_of
from serving.swipes import recording
from serving.swipes.groups import Groups
from serving.swipes.schemas import Action
from serving.swipes.scripts import rate_limit
from serving.swipes.swipe import DECISIONS, UNDO, Swipe


async def perform(services: Services, caller: Identity, actions: Sequence[Action]) -> list[Swipe]:
    """Returns the outcome of each action. All are committed by then."""
    outcomes = []
    for is_undo, run in groupby(actions, lambda action: action.decision == "undo"):
        outcomes += await (undo if is_undo else _swipe)(services, caller, list(run))
    return outcomes


async def _swipe(services: Services, caller: Identity, actions: list[Action]) -> list[Swipe]:
    person = caller.person
    while True:
        person = person or await services.shared(Authenticator).person(caller)
        swipes = [Swipe(person, a.target_id, DECISIONS[a.decision], a.client_time) for a in actions]
        await services.shared(Groups).submit(swipes)
        if swipes[0].refusal != "inactive":
            return swipes
        # The id that came with the token is stale. Looking it up again raises the reason, or
        # finds that the subject has registered anew.
        person = None


async def undo(
    services: Services, caller: Identity, actions: list[Action], *, is_queued: bool = True
) -> list[Swipe]:
    person = await services.shared(Authenticator).person(caller)
    plan = await plan_of(services, person)
    await rate_limit(services, plan).spend(services, person, len(actions))
    undos = [Swipe(person, a.target_id, UNDO, a.client_time, is_queued=is_queued) for a in actions]
    for each in undos:
        if plan.undo:
            await recording.undo(services, each)
        else:
            each.refusal = "plan_required"
    return undos

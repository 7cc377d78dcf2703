"""Likes and super likes a day. The swipe store counts them, so losing Redis refills nothing."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import UTC, date, datetime, time, timedelta
from math import ceil

from infra.app.file import Plan
from infra.store.swipes import rule
from infra.store.swipes.interface import Added, Given, SwipeStore
from infra.store.swipes.rule import Action
from serving.core.problems import Problem


class QuotaSpent(Problem):
    """Today's allowance is spent. It returns after `Retry-After` seconds."""

    status, code = 429, "quota_spent"

    def __init__(self) -> None:
        now = datetime.now(UTC)
        renewal = resets_at(now)
        super().__init__(
            f"Today's allowance is spent. It returns at {renewal:%Y-%m-%dT%H:%M:%SZ}.",
            retry_after=ceil((renewal - now).total_seconds()),
        )


def day_of(moment: datetime) -> date:
    return moment.astimezone(UTC).date()


def resets_at(now: datetime) -> datetime:
    return datetime.combine(day_of(now) + timedelta(days=1), time(), UTC)


def left(plan: Plan, given: Given | None) -> dict[int, int]:
    """By decision. A super like spends only its own allowance."""
    likes, supers = given or Given()
    return {
        rule.LIKE: max(0, plan.likes_per_day - likes),
        rule.SUPER: max(0, plan.supers_per_day - supers),
    }


async def unaffordable(
    store: SwipeStore, swipes: Sequence[Action], plans: Mapping[int, Plan], at: datetime
) -> list[int]:
    """The places of the swipes that no allowance covers. Call it under their swipers' locks."""
    asked = Counter((s.swiper, s.decision) for s in swipes if s.decision >= rule.LIKE)
    if not (likers := {person for person, _ in asked}):
        return []
    given = await store.given(likers, day_of(at))
    allowances = {person: left(plans[person], given.get(person)) for person in likers}
    short = {person for (person, kind), n in asked.items() if n > allowances[person][kind]}
    if not short:
        return []

    # Only a like that would be stored costs anything, so play these people's swipes through.
    theirs = {place: swipe for place, swipe in enumerate(swipes) if swipe.swiper in short}
    standing = await store.standing({(swipe.swiper, swipe.target) for swipe in theirs.values()})
    refused = []
    for place, swipe in theirs.items():
        pair, allowance = (swipe.swiper, swipe.target), allowances[swipe.swiper]
        before = standing.get(pair)
        after = rule.after(before, swipe, at)
        if swipe.decision in allowance and Added(before, after, liked_back=False).is_change:
            if not allowance[swipe.decision]:
                refused.append(place)
                continue
            allowance[swipe.decision] -= 1
        if after:
            standing[pair] = after
    return refused

"""The plan routes."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter
from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

from features.vocabulary import Decision
from infra.app.file import DEFAULT_PLAN
from infra.store import arrays
from serving.admin.audit import record
from serving.auth.dependencies import Admin, Viewer
from serving.core.app_file import app_file
from serving.core.fields import Id
from serving.core.problems import Invalid, NotFound
from serving.core.services import App
from serving.plans import allowances
from serving.plans.subscriptions import SQL

router = APIRouter()


class Entitlements(BaseModel):
    plan: str
    likes_left: int
    supers_left: int
    resets_at: datetime = Field(description="When both allowances return: midnight, UTC.")
    undo: bool
    see_likes: bool


class Subscription(BaseModel):
    model_config = ConfigDict(extra="forbid")  # a misspelt `until` would give the plan for good

    plan: str
    until: Annotated[AwareDatetime | None, Field(description="With none, it does not end.")] = None


@router.get("/entitlements", tags=["swipes"])
async def read_entitlements(viewer: Viewer, app: App) -> Entitlements:
    """The caller's plan, and what is left of it today."""
    ((_, name, now),) = await app.fetch(SQL["plans"], people=arrays.literal([viewer]))
    file = app_file(app)
    plan = file.plan(name)
    given = await app.swipes.given([viewer], allowances.day_of(now))
    left = allowances.left(plan, given.get(viewer))
    return Entitlements(
        plan=name if name in file.plans else DEFAULT_PLAN,
        likes_left=left[Decision.LIKE],
        supers_left=left[Decision.SUPER],
        resets_at=allowances.resets_at(now),
        undo=plan.undo,
        see_likes=plan.see_likes,
    )


@router.put("/admin/users/{user_id}/plan", tags=["admin"])
async def set_plan(user_id: Id, subscription: Subscription, admin: Admin, app: App) -> Subscription:
    """Give a person a plan in place of their last. After `until` they have the default one."""
    if subscription.plan not in (plans := app_file(app).plans):
        raise Invalid(f"body.plan: must be one of {', '.join(plans)}")
    async with app.transaction() as db:
        stored = await db.execute(SQL["subscribe"], {"person": user_id, **dict(subscription)})
        if not stored.rowcount:
            raise NotFound
        details = subscription.model_dump(mode="json", exclude_none=True)
        await record(db, admin, "set_plan", user_id, **details)
    return subscription

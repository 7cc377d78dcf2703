"""Which pushes a person wants. Their sockets get every event all the same."""

from fastapi import APIRouter
from pydantic import ConfigDict

from infra.store.postgres import load_queries
from serving.auth.dependencies import Viewer
from serving.core.nulls import NullIsAbsent
from serving.core.services import App, Services

SQL = load_queries(__file__, "choices.sql")

router = APIRouter(prefix="/profile/notifications", tags=["notifications"])


class PushChoices(NullIsAbsent):
    """Whether each type of event is pushed."""

    model_config = ConfigDict(extra="forbid")

    match: bool = True
    message: bool = True
    super_like: bool = True


async def read(services: Services, person: int) -> PushChoices:
    row = await services.fetch_one(SQL["read"], person=person)
    return PushChoices.model_validate(dict.fromkeys(row.muted if row else (), False))


@router.get("")
async def get_push_choices(app: App, viewer: Viewer) -> PushChoices:
    """Which pushes you get, on all of your devices."""
    return await read(app, viewer)


@router.put("")
async def set_push_choices(app: App, viewer: Viewer, choices: PushChoices) -> PushChoices:
    """Choose which pushes you get. A type that you leave out is on."""
    muted = [kind for kind, is_wanted in choices if not is_wanted]
    await app.fetch(SQL["write"], person=viewer, muted=muted)
    return choices

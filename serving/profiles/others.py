"""Looking at one other person. It shows nothing that the inbox, the likes or the deck could not."""

from fastapi import APIRouter

from infra.store.postgres import load_queries
from serving.auth.dependencies import Viewer
from serving.core.fields import Id
from serving.core.problems import NotFound
from serving.core.services import App, Services
from serving.decks import gate
from serving.plans.subscriptions import plan_of
from serving.profiles.cards import Card, card_columns, make_card
from serving.swipes import likes

MATCH = load_queries(__file__)["match_card"].format(card=card_columns("pair.distance_km"))

router = APIRouter(tags=["profile"])


@router.get("/users/{user_id}")
async def read_user(user_id: Id, viewer: Viewer, app: App) -> Card:
    """A match, or someone who could be in your deck or your likes now. Anyone else is a 404."""
    if row := await app.fetch_one(MATCH, viewer=viewer, other=user_id):
        return make_card(app, row, is_match=True)
    if user_id in (await app.swipes.glance(viewer, [user_id])).decided:
        raise NotFound
    if card := await _as_liker(app, viewer, user_id):
        return card
    if row := await gate.card_row(app, viewer, user_id):
        return make_card(app, row)
    raise NotFound


async def _as_liker(services: Services, viewer: int, other: int) -> Card | None:
    """To a plan that hides likes, a liker is like anyone else."""
    if (await plan_of(services, viewer)).see_likes:
        return await likes.card_of(services, viewer, other)
    return None

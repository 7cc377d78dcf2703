"""How much is waiting for a person: the numbers on their tabs, and on the app's icon."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from infra.store.postgres import load_queries
from serving.auth.dependencies import Viewer
from serving.core.services import App, Services
from serving.swipes.likes import MAX_TOTAL, count_waiting

SQL = load_queries(__file__, "badges.sql")
MOST_MATCHES = 1000

router = APIRouter(tags=["notifications"])


class Badges(BaseModel):
    unread_messages: int
    new_matches: int = Field(description="Matches with no message, that you have not opened.")
    likes: int = Field(description="Likes that you have not answered, as `GET /likes` counts them.")

    @property
    def total(self) -> int:
        return self.unread_messages + self.new_matches + self.likes


async def count(services: Services, person: int, most_likes: int = MAX_TOTAL) -> Badges:
    (inbox,) = await services.fetch(SQL["inbox"], person=person, most=MOST_MATCHES)
    return Badges(**inbox._asdict(), likes=await count_waiting(services, person, most_likes))


@router.get("/badges")
async def get_badges(app: App, viewer: Viewer) -> Badges:
    """What is waiting for you, in your latest 1,000 matches that have news."""
    return await count(app, viewer)

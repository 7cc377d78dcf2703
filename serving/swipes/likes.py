"""Who likes a person and is still unanswered."""

from datetime import UTC, datetime

from serving.core import paging
from serving.core.services import Services
from serving.profiles.cards import CARD_COLUMNS, make_card
from serving.swipes.schemas import Likes
from serving.swipes.store import SQL

PAGE = SQL["likes_page"].format(likes=SQL["unanswered_likes"], card_columns=CARD_COLUMNS)
TOTAL = SQL["likes_total"].format(likes=SQL["unanswered_likes"])
START = datetime.max.replace(tzinfo=UTC), 0


async def page(services: Services, viewer: int, limit: int, cursor: str | None) -> Likes:
    before, swiper = paging.unpack(cursor, tuple[paging.Moment, paging.Bigint]) if cursor else START
    rows = await services.fetch(PAGE, viewer=viewer, before=before, swiper=swiper, limit=limit + 1)
    rows, next_cursor = paging.page(rows, limit, lambda row: (row.swiped_at, row.user_id))
    (count,) = await services.fetch(TOTAL, viewer=viewer)
    cards = [make_card(services, row) for row in rows]
    return Likes(cards=cards, total=count.total, next_cursor=next_cursor)

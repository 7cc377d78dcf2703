"""Who likes a person and is still unanswered."""

import base64

from cryptography.fernet import Fernet, InvalidToken

from infra.store.postgres import load_queries
from serving.auth import tokens
from serving.core import paging
from serving.core.problems import Invalid
from serving.core.services import Services
from serving.profiles.cards import CARD_COLUMNS, make_card
from serving.swipes.schemas import Likes

SQL = load_queries(__file__)
PAGE = SQL["likes_page"].format(likes=SQL["unanswered_likes"], card_columns=CARD_COLUMNS)
TOTAL = SQL["likes_total"].format(likes=SQL["unanswered_likes"])
FROM_THE_TOP = paging.position(None, paging.NEWEST)
MAX_TOTAL = 10_000  # each like that is counted has to be checked, so a star's count stops here


class Seal:
    """Encrypts cursors. One holds the time of a like, which the person liked is never shown."""

    def __init__(self, services: Services) -> None:
        key = tokens.key_for("likes", services.settings)
        self._fernet = Fernet(base64.urlsafe_b64encode(key))

    def close(self, cursor: str) -> str:
        return self._fernet.encrypt(cursor.encode()).decode()

    def open(self, sealed: str) -> str:
        try:
            return self._fernet.decrypt(sealed.encode()).decode()
        except InvalidToken:
            raise Invalid("Send back the cursor from an earlier reply, unchanged.") from None


async def page(services: Services, viewer: int, limit: int, cursor: str | None) -> Likes:
    seal = services.shared(Seal)
    start = paging.position(cursor and seal.open(cursor), paging.NEWEST)
    rows = await services.fetch(PAGE, viewer=viewer, limit=limit + 1, **start)
    rows, next_cursor = paging.page(rows, limit, lambda row: (row.swiped_at, row.user_id))
    ((total,),) = await services.fetch(TOTAL, viewer=viewer, limit=MAX_TOTAL + 1, **FROM_THE_TOP)
    return Likes(
        cards=[make_card(services, row) for row in rows],
        total=min(total, MAX_TOTAL),
        total_is_capped=total > MAX_TOTAL,
        next_cursor=next_cursor and seal.close(next_cursor),
    )

"""The bodies of the safety routes."""

from datetime import datetime
from typing import Annotated

from pydantic import BaseModel, Field

from serving.core.fields import Id, Storable


class Block(BaseModel):
    """No card: a block must not be a way to keep watching someone."""

    user_id: Id
    name: str = Field(
        description="As it was at the block, or when your match ended. Empty if you could not see"
        " it then, and once that account is deleted."
    )
    blocked_at: datetime


class Blocks(BaseModel):
    blocks: list[Block]
    next_cursor: str | None


class ReportIn(BaseModel):
    reason: Annotated[str, Field(min_length=1, max_length=100), Storable] = Field(
        description="One of your app's own categories, such as `spam` or `harassment`."
    )
    details: Annotated[str, Field(max_length=4000), Storable] | None = None


class ReportReceipt(BaseModel):
    report_id: Id

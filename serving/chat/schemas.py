"""What the chat routes take and return."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field

from infra.text import is_blank
from serving.core.fields import Id, Storable

MAX_TEXT = 4000
MAX_SEQ = 2**31 - 1
Seq = Annotated[int, Field(ge=0, le=MAX_SEQ)]
Status = Literal["delivered", "held", "rejected"]


def _visible(text: str) -> str:
    if is_blank(text):
        raise ValueError("must have something to see")
    return text


class MessageIn(BaseModel):
    text: Annotated[
        str, Field(min_length=1, max_length=MAX_TEXT), Storable, AfterValidator(_visible)
    ]
    client_msg_id: Annotated[str, Field(min_length=1, max_length=128), Storable]


class Receipt(BaseModel):
    seq: int
    sent_at: datetime
    status: Status


class Message(Receipt):
    sender_id: Id
    text: str
    client_msg_id: str


class MessagePage(BaseModel):
    messages: list[Message]
    next_cursor: str | None


class ReadIn(BaseModel):
    seq: Seq


class ReadPosition(BaseModel):
    read_seq: int
    unread: int

"""The frames that a socket receives. Ids are strings, as in every reply."""

from typing import Literal
from uuid import UUID

import msgspec

from serving.core.paging import Moment


class ReadyEvent(msgspec.Struct, tag="ready"):
    """The socket is listening from now on, and may have missed frames before: catch up."""


class OnceEvent(msgspec.Struct):
    event_id: UUID  # the same if the frame comes twice


class ConversationEvent(OnceEvent):
    match_id: str


class MatchEvent(ConversationEvent, tag="match"):
    """A new match with `user_id`."""

    user_id: str


class UnmatchEvent(ConversationEvent, tag="unmatch"):
    """The match has closed."""


class MessageEvent(ConversationEvent, tag="message"):
    """A message from either person."""

    seq: int
    sender_id: str
    text: str
    sent_at: Moment
    client_msg_id: str
    status: Literal["delivered"]


class MessageRejectedEvent(ConversationEvent, tag="message_rejected"):
    """A held message of yours will not be delivered."""

    seq: int
    client_msg_id: str


class ReadEvent(ConversationEvent, tag="read"):
    """Either person has read up to `seq`."""

    seq: int
    reader_id: str


class TypingEvent(ConversationEvent, tag="typing"):
    """The other person is typing."""


class SuperLikeEvent(OnceEvent, tag="super_like"):
    """Someone super-liked you. `user_id` is null unless your plan shows who likes you."""

    user_id: str | None


Event = (
    ReadyEvent
    | MatchEvent
    | UnmatchEvent
    | MessageEvent
    | MessageRejectedEvent
    | ReadEvent
    | TypingEvent
    | SuperLikeEvent
)

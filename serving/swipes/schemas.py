"""What the swipe routes take and give."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from serving.core.fields import Id
from serving.core.problems import Problem
from serving.profiles.cards import Card

MAX_BATCH = 100
MAX_CLIENT_TIME = 2**53

ClientTime = Annotated[
    int | None,
    Field(
        ge=0,
        le=MAX_CLIENT_TIME,
        description="When the person acted, in ms. It orders a swipe and its undo across retries.",
    ),
]


class AlreadyMatched(Problem):
    """This swipe made a match, so it cannot be undone. Unmatch instead."""

    status, code = 409, "already_matched"


class Action(BaseModel):
    """A swipe or an undo."""

    target_id: Id
    decision: Literal["like", "pass", "super", "undo"]
    client_time: ClientTime = None


class SwipeIn(Action):
    decision: Literal["like", "pass", "super"]


class BatchIn(BaseModel):
    # A malformed item fails alone. If it failed the batch, a phone's queue would never drain.
    swipes: list[Annotated[Action | Any, Field(union_mode="left_to_right")]] = Field(
        max_length=MAX_BATCH
    )


class Outcome(BaseModel):
    decision: Literal["like", "pass", "super", "undone"] = Field(description="The one that stands.")
    matched: bool
    match_id: Id | None


class Refusal(BaseModel):
    error: Literal[
        "not_found", "already_matched", "invalid_request", "quota_spent", "plan_required"
    ]


class BatchOut(BaseModel):
    results: list[Outcome | Refusal]


class Likes(BaseModel):
    cards: list[Card]
    total: int
    total_is_capped: bool = Field(description="There may be more than `total`; paging reaches all.")
    next_cursor: str | None = Field(description="Go on until it is null, even past a short page.")

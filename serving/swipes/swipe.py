"""One swipe on its way through the stores."""

from dataclasses import dataclass

from features.vocabulary import Decision
from infra.store.swipes.rule import Action

DECISIONS = {
    "undo": Decision.UNDONE.value,
    "pass": Decision.PASS.value,
    "like": Decision.LIKE.value,
    "super": Decision.SUPER.value,
}
UNDO, LIKE, SUPER = DECISIONS["undo"], DECISIONS["like"], DECISIONS["super"]


@dataclass(slots=True)
class Swipe(Action):
    """An action, and what became of it."""

    refusal: str | None = None  # a problem's code, or "inactive" if the swiper is
    standing: int = UNDO  # the decision that stands once this one is stored
    liked_back: bool = False  # as far as is known; only the match upsert is sure
    match_id: int | None = None

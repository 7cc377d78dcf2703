"""One swipe on its way through the stores."""

from dataclasses import dataclass

from features.vocabulary import Decision

DECISIONS = {
    "undo": Decision.UNDONE.value,
    "pass": Decision.PASS.value,
    "like": Decision.LIKE.value,
    "super": Decision.SUPER.value,
}
UNDO, LIKE = DECISIONS["undo"], DECISIONS["like"]


@dataclass(slots=True)
class Swipe:
    swiper: int
    target: int
    decision: int  # as asked; once recorded, the one that stands
    client_time: int | None
    origin: tuple[int | None, ...] = (None, None, None, None)  # infra.store.served.Served
    refusal: str | None = None  # a problem's code, or "inactive" if the swiper is
    liked_back: bool = False  # as far as is known; only the match upsert is sure
    match_id: int | None = None

    @property
    def is_like(self) -> bool:
        return self.decision >= LIKE and self.refusal is None

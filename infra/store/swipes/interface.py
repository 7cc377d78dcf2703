"""What a swipe store does. It holds storage only: who may swipe whom, what a plan allows and what
makes a match are decided outside it, and which decision stands by `rule.after`.
"""

from collections.abc import AsyncGenerator, AsyncIterator, Collection, Sequence
from datetime import date, datetime
from typing import TYPE_CHECKING, NamedTuple, Protocol

from msgspec import Struct

from infra.store.cursor import Window
from infra.store.postgres import AsyncConnection
from infra.store.swipes.rule import Action, Standing

if TYPE_CHECKING:  # `matchdeck status` has no time to import them
    import numpy as np
    import pyarrow as pa

Pair = tuple[int, int]  # a swiper and a target

EVERYTHING = Window("everything", since=None, until="")  # for `changes`, with no cursor

# The columns of `changes`, with their Arrow types. `swiped_at` is in UTC.
CHANGE_COLUMNS = {
    "swiper": "int64",
    "target": "int64",
    "revision": "int32",
    "decision": "int16",
    "swiped_at": "timestamp[us]",
    "client_time": "int64",  # ms; null if the phone sent none
    "imported": "bool",
    "model_version": "int32",
    "arm": "int16",
    "position": "int16",
    "source": "int16",
    "like_chance": "float32",
    "like_back_chance": "float32",
}


class Added(Struct, frozen=True, gc=False):
    """What became of one action."""

    before: Standing | None
    after: Standing | None
    liked_back: bool  # as far as the store could see; two likes at once may miss each other

    @property
    def is_change(self) -> bool:
        return self.after is not None and (
            self.before is None or self.before.decision != self.after.decision
        )


class Given(NamedTuple):
    """What one person has given in one day. Undoing a like does not take it off."""

    likes: int = 0
    supers: int = 0


class Like(NamedTuple):
    swiper: int
    decision: int
    swiped_at: datetime
    distance_km: int | None  # when it was made; null if that is not known


class Decided(NamedTuple):
    target: int
    decision: int
    swiped_at: datetime


class Glance(NamedTuple):
    decided: set[int]
    has_news: bool


class Loaded(NamedTuple):
    """Each is a mask over the rows given. A row in none lost to a decision that stands."""

    added: "np.ndarray"
    unchanged: "np.ndarray"  # the same swipe was stored already
    replaced: "np.ndarray"  # it took the place of an earlier imported decision
    before: list[Standing]  # what each of the replaced took the place of, in their order


class Count(NamedTuple):
    swipes: int
    is_estimate: bool


class SwipeStore(Protocol):
    """A write is durable once it returns, or once the transaction that `on` was given commits."""

    parts: int  # of `changes`

    def on(self, db: AsyncConnection) -> "SwipeStore":
        """This store, for a caller who holds a Postgres connection and must not wait for a second.

        A store in Postgres joins that connection's transaction; any other returns itself.
        """

    async def close(self) -> None: ...

    # Swiping

    async def add(self, actions: Sequence[Action], at: datetime) -> list[Added]:
        """Apply actions in order. The caller holds each swiper's lock, and took `at` under it."""

    async def standing(self, pairs: Collection[Pair]) -> dict[Pair, Standing]:
        """For those that have a decision, or the tombstone of an undo."""

    async def given(self, people: Collection[int], day: date) -> dict[int, Given]:
        """The likes that `add` stored on this UTC day, which is today."""

    async def keep_distances(self, distances: dict[Pair, int]) -> None:
        """Give a distance in km to swipes that were stored without one."""

    # One person's swipes

    async def glance(
        self, person: int, others: Collection[int], since: datetime | None = None
    ) -> Glance:
        """Which of the others they have decided on; and if they were liked, or undid, since."""

    async def decided_by(self, person: int) -> list[int]:
        """Everyone on whom they have decided, in no order."""

    async def latest(self, person: int, limit: int) -> list[Decided]:
        """Those of their last `limit` decisions that stand, newest first. None is imported."""

    async def undone_since(self, person: int, since: datetime, limit: int) -> list[Decided]:
        """Newest first."""

    def history(self, person: int) -> AsyncIterator[list[Decided]]:
        """All of their rows, undone ones too, in pages."""

    async def waiting_likes(
        self,
        person: int,
        limit: int,
        *,
        since: datetime | None = None,
        before: tuple[datetime, int] | None = None,
        supers_only: bool = False,
    ) -> list[Like]:
        """Likes that they have not answered, newest first. `before` is a time and a swiper.

        Likes that they did answer cost nothing, once `tidy` has seen them.
        """

    async def mutual_likes_of(self, people: Collection[int]) -> list[Pair]:
        """Their likes that are returned. A pair of two of these people may come both ways round."""

    # Following changes

    async def open_window(self, reader: str) -> Window:
        """What changed since this reader last advanced. A row can come twice."""

    async def advance(self, window: Window) -> None: ...

    def changes(
        self, window: Window, part: int, after: datetime | None = None
    ) -> AsyncIterator["pa.RecordBatch"]:
        """`CHANGE_COLUMNS` of one of `range(parts)`. A swiper's rows are all in one part.

        Parts can be read at once, by different processes. `after` leaves out earlier decisions.
        """

    def mutual_likes(self, window: Window, *, imported: bool) -> AsyncGenerator[list[Pair]]:
        """The window's live likes that are returned, or its imported ones, in pages."""

    async def tidy(self) -> None:
        """Catch up on the store's own upkeep. Every worker calls this about once a second."""

    # In bulk

    async def load(self, swipes: "np.ndarray") -> Loaded:
        """Import records of `swiper`, `target`, `swiped_at` (Unix µs) and `decision`.

        They are sorted by swiper and target, with no pair twice.
        """

    async def finish_loading(self) -> None: ...

    async def erase(self, people: Collection[int]) -> None:
        """Their own swipes, and the likes that they received. It is quick."""

    async def erase_received(self, people: Collection[int]) -> None:
        """The passes and undos that name them. It may read every swipe."""

    async def drop_passes(self, before: datetime, read_by: str | None = None) -> int:
        """Forget old passes; given a reader of changes, only those that it has read."""

    async def count(self) -> Count:
        """Of the decisions that stand. It is instant, at any size."""

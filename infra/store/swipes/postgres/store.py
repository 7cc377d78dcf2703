"""The operations of `SwipeStore`, on the table `swipes`."""

from collections.abc import AsyncGenerator, AsyncIterator, Collection, Sequence
from contextlib import aclosing, nullcontext
from datetime import UTC, date, datetime
from typing import TYPE_CHECKING, Any

from infra.store import arrays, cursor
from infra.store.cursor import Window
from infra.store.postgres import AsyncConnection, Connections, fetch, load_queries, transaction
from infra.store.swipes.interface import Added, Count, Decided, Given, Glance, Like, Loaded, Pair
from infra.store.swipes.postgres import writing
from infra.store.swipes.rule import Action, Standing

if TYPE_CHECKING:
    import numpy as np
    import pyarrow as pa

SQL = load_queries(__file__)
OLDEST, NEWEST = datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC)
ROWS_PER_PAGE = 1000
PAGES_PER_DELETE = 2000  # of each partition: about a million rows in all
COUNT_BYTES = 2 << 20  # a larger table gets the planner's estimate, which reads none of it
TIDYING = "answered likes"  # the name of a cursor


class PostgresSwipes:
    parts = 8  # the table's partitions

    def __init__(self, connections: Connections) -> None:
        self._connection = connections

    def on(self, db: AsyncConnection) -> "PostgresSwipes":
        return PostgresSwipes(lambda: nullcontext(db))

    async def close(self) -> None:
        """Its connections are only borrowed."""

    async def add(self, actions: Sequence[Action], at: datetime) -> list[Added]:
        async with self._connection() as db, transaction(db):
            return await writing.add(db, actions, at)

    async def standing(self, pairs: Collection[Pair]) -> dict[Pair, Standing]:
        rows = await self._fetch("standing", *arrays.columns(pairs)) if pairs else []
        return {(swiper, target): Standing(*rest) for swiper, target, *rest in rows}

    async def given(self, people: Collection[int], day: date) -> dict[int, Given]:
        rows = await self._fetch("given", arrays.literal(people), day)
        return {person: Given(likes, supers) for person, likes, supers in rows}

    async def keep_distances(self, distances: dict[Pair, int]) -> None:
        if distances:
            rows = [(*pair, km) for pair, km in distances.items()]
            await self._fetch("keep_distances", *arrays.columns(rows))

    async def glance(
        self, person: int, others: Collection[int], since: datetime | None = None
    ) -> Glance:
        ((decided, has_news),) = await self._fetch("glance", person, arrays.literal(others), since)
        return Glance(set(decided), has_news)

    async def decided_by(self, person: int) -> list[int]:
        ((targets,),) = await self._fetch("decided_by", person)
        return targets

    async def latest(self, person: int, limit: int) -> list[Decided]:
        return [Decided(*row) for row in await self._fetch("latest", person, limit)]

    async def undone_since(self, person: int, since: datetime, limit: int) -> list[Decided]:
        return [Decided(*row) for row in await self._fetch("undone_since", person, since, limit)]

    async def history(self, person: int) -> AsyncIterator[list[Decided]]:
        last = -1
        while rows := await self._fetch("history", person, last, ROWS_PER_PAGE):
            yield [Decided(*row) for row in rows]
            last = rows[-1][0]

    async def waiting_likes(
        self,
        person: int,
        limit: int,
        *,
        since: datetime | None = None,
        before: tuple[datetime, int] | None = None,
        supers_only: bool = False,
    ) -> list[Like]:
        span = since or OLDEST, *(before or (NEWEST, 0))
        rows = await self._fetch("waiting_likes", person, *span, supers_only, limit)
        return [Like(*row) for row in rows]

    async def mutual_likes_of(self, people: Collection[int]) -> list[Pair]:
        async with self._connection() as db:
            named = await db.execute(SQL["mutual_likes_of"], [list(people)], prepare=False)
            return await named.fetchall()

    async def open_window(self, reader: str) -> Window:
        async with self._connection() as db:
            return await cursor.open_window_async(db, reader)

    async def advance(self, window: Window) -> None:
        async with self._connection() as db:
            await cursor.advance_async(db, window)

    async def changes(
        self, window: Window, part: int, after: datetime | None = None
    ) -> AsyncIterator["pa.RecordBatch"]:
        from infra.store.swipes.postgres import bulk

        async with self._connection() as db:
            async for batch in bulk.read(db, window.rows_of(f"swipes_{part:d}"), after or OLDEST):
                yield batch

    async def mutual_likes(self, window: Window, *, imported: bool) -> AsyncGenerator[list[Pair]]:
        query = SQL["mutual_likes"].format(changed=window.rows_of("swipes"))
        async with self._connection() as db, aclosing(_stream(db, query, imported)) as pages:
            async for pairs in pages:
                yield pairs

    async def tidy(self) -> None:
        window = await self.open_window(TIDYING)
        query = SQL["newly_answered"].format(changed=window.rows_of("swipes"))
        async with self._connection() as db, transaction(db):
            ((is_our_turn, _),) = await fetch(db, SQL["take_turn"], TIDYING)
            if is_our_turn:
                async with aclosing(_stream(db, query)) as pages:
                    async for likes in pages:  # each commits by itself, on another connection
                        await self._fetch("mark_answered", *arrays.columns(likes))
                await cursor.advance_async(db, window)

    async def load(self, swipes: "np.ndarray") -> Loaded:
        from infra.store.swipes.postgres import bulk

        async with self._connection() as db:
            return await bulk.load(db, swipes)

    async def finish_loading(self) -> None:
        await self._fetch("analyze")

    async def erase(self, people: Collection[int]) -> None:
        for query in ("erase_made", "erase_likes_received", "erase_given"):
            await self._fetch(query, arrays.literal(people))

    async def erase_received(self, people: Collection[int]) -> None:
        await self._delete_by_scan(SQL["was_received"], people=list(people))

    async def drop_passes(self, before: datetime, read_by: str | None = None) -> int:
        return await self._delete_by_scan(SQL["is_old_pass"], before=before, reader=read_by)

    async def count(self) -> Count:
        ((size, _),) = await self._fetch("size")
        if size <= COUNT_BYTES:
            ((swipes,),) = await self._fetch("count")
            return Count(swipes, is_estimate=False)
        ((plans,),) = await self._fetch("estimate")
        return Count(plans[0]["Plan"]["Plan Rows"], is_estimate=True)

    async def _fetch(self, query: str, *parameters: Any) -> list[Any]:
        async with self._connection() as db:
            return await fetch(db, SQL[query], *parameters)

    async def _delete_by_scan(self, condition: str, **parameters: Any) -> int:
        """In short transactions, so that neither vacuum nor a swipe waits for long."""
        query, deleted = SQL["delete_in_pages"].format(condition=condition), 0
        ((_, pages),) = await self._fetch("size")
        for page in range(0, pages, PAGES_PER_DELETE):
            span = {"start": f"({page},0)", "end": f"({page + PAGES_PER_DELETE},0)"}
            async with self._connection() as db:
                deleted += (await db.execute(query, parameters | span)).rowcount
        return deleted


async def _stream(db: AsyncConnection, query: str, *parameters: Any) -> AsyncGenerator[list[Any]]:
    async with transaction(db), db.cursor("changed_swipes") as rows:
        await db.execute(SQL["stream_settings"])
        await rows.execute(query, parameters)
        while page := await rows.fetchmany(ROWS_PER_PAGE):
            yield page

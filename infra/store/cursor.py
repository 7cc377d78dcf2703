"""The change cursor: every committed change to a table, with none lost and no stall.

Rows carry the id of the transaction that last wrote them. A cursor is a whole Postgres
snapshot, and the changes between two snapshots are the rows of transactions that began in
between, plus those of transactions that the older one saw in progress. An id or timestamp
cursor would lose rows that commit out of order; one at `xmin` would wait for the longest
transaction. A row can be read twice, so readers are idempotent.
"""

from dataclasses import dataclass

from infra.store.postgres import AsyncConnection, Connection, load_queries

SQL = load_queries(__file__, "cursor.sql")


@dataclass(frozen=True)
class Window:
    """What a reader has yet to read: from its stored snapshot up to `until`."""

    name: str
    since: str | None  # None on a first or full pass
    until: str
    run: int | None = None  # of the server that `until` came from

    def rows_of(self, table: str) -> str:
        """A subquery, for a FROM clause, of the table's rows that changed in this window."""
        if self.since is None:
            return f"(SELECT * FROM {table})"  # a restored dump's xids can lie in our future
        _, start, in_progress = self.since.split(":")
        _, end, _ = self.until.split(":")
        # With OR in place of UNION ALL, the planner stops using the index.
        return (
            f"(SELECT * FROM {table} WHERE xid >= '{start}' AND xid < '{end}'"
            f" UNION ALL SELECT * FROM {table} WHERE xid = ANY('{{{in_progress}}}'::xid8[]))"
        )


def open_window(db: Connection, name: str) -> Window:
    """Call this outside a transaction: its write has to commit before the rows are read."""
    (row,) = db.execute(SQL["open"], {"name": name}).fetchall()
    return Window(name, *row)


def advance(db: Connection, window: Window) -> None:
    """Record that the window's rows are dealt with."""
    db.execute(SQL["advance"], vars(window))


async def open_window_async(db: AsyncConnection, name: str) -> Window:
    (row,) = await (await db.execute(SQL["open"], {"name": name})).fetchall()
    return Window(name, *row)


async def advance_async(db: AsyncConnection, window: Window) -> None:
    await db.execute(SQL["advance"], vars(window))

"""Deleting swipes that no index leads to."""

from typing import Any

from infra.store.postgres import Connection, load_queries

SQL = load_queries(__file__, "swipe_scan.sql")
PAGES_PER_DELETE = 2000  # of each partition: about a million rows in all


def delete_swipes(db: Connection, condition: str, parameters: dict[str, Any]) -> int:
    """In short transactions, so that neither vacuum nor a swipe waits for long."""
    query = SQL["delete"].format(condition=condition)
    ((pages,),) = db.execute(SQL["pages"]).fetchall()
    ranges = (
        {"start": f"({page},0)", "end": f"({page + PAGES_PER_DELETE},0)"}
        for page in range(0, pages, PAGES_PER_DELETE)
    )
    return sum(db.execute(query, parameters | span).rowcount for span in ranges)

"""`since` tokens: where a person's inbox stood, and whether the database still agrees.

A restore or an asynchronous failover takes the database back in time. It then hands out the
same transaction ids and message numbers again, so a client that knew the lost past would miss
changes for good. Every such event starts another run of the server, so a token from this run is
safe. One from an earlier run is safe if the last changes that it saw are still there.
"""

from typing import Annotated, NamedTuple

import msgspec

from infra.store.postgres import load_queries
from serving.core.fields import LAST_ID
from serving.core.paging import Bigint
from serving.core.services import Services

SQL = load_queries(__file__, "marks.sql")

Xid = Annotated[int, msgspec.Meta(ge=0, le=LAST_ID)]


class Mark(NamedTuple):
    cluster: Bigint  # another cluster's transaction ids mean nothing here
    newest: Xid  # the transaction of the inbox's newest change
    running: list[Xid]  # older ones that could still commit a change
    run: Bigint | None = None  # this and the next are absent from the tokens of 0.1.0
    digest: Bigint | None = None  # of the last changes


async def take(services: Services, viewer: int) -> Mark:
    (row,) = await services.fetch(SQL["mark"], viewer=viewer)
    return Mark(*row)


async def still_holds(services: Services, viewer: int, then: Mark, now: Mark) -> bool:
    if then.cluster != now.cluster or then.newest > now.newest:
        return False
    if then.run in (now.run, None):
        return True
    (row,) = await services.fetch(SQL["digest"], viewer=viewer, newest=then.newest)
    return row.digest == then.digest

"""The log of what admins did."""

from psycopg.types.json import Jsonb

from infra.store.postgres import AsyncConnection, load_queries
from serving.auth.authenticator import Identity

SQL = load_queries(__file__)


async def record(
    db: AsyncConnection,
    admin: Identity,
    action: str,
    person: int | None = None,
    **details: str | float,
) -> None:
    """Call it in the transaction of the action. `details` hold no text that a user wrote."""
    entry = {"admin": admin.subject, "action": action, "person": person, "details": Jsonb(details)}
    await db.execute(SQL["audit"], entry)

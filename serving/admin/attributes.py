"""Setting the attributes that only an admin sets."""

from typing import Annotated

from fastapi import APIRouter, Body
from psycopg.types.json import Jsonb

from infra.app.values import checked_attributes
from infra.store.postgres import load_queries
from serving.admin.audit import record
from serving.auth.dependencies import Admin
from serving.core.app_file import app_file
from serving.core.fields import Id
from serving.core.problems import Invalid, NotFound
from serving.core.services import App
from serving.profiles.attributes import AdminAttributes, Attributes, refusing

SQL = load_queries(__file__)
router = APIRouter()


@router.put("/users/{user_id}/attributes")
async def set_attributes(
    user_id: Id, sent: Annotated[AdminAttributes, Body()], admin: Admin, app: App
) -> Attributes:
    """Set those that are named, and leave the rest. The reply has all of the person's."""
    file = app_file(app)
    clearable = {name for name, each in file.attributes.items() if each.set_by == "admin"}
    for name, value in sent.items():
        if value is None and name not in clearable:  # or it would seem to have been cleared
            raise Invalid(f"body.{name}: there is no such attribute that an admin sets")
    async with app.transaction() as db:
        found = await db.execute(SQL["lock_attributes"], {"person": user_id})
        if (row := await found.fetchone()) is None:
            raise NotFound
        (stored,) = row
        with refusing("body."):
            values = checked_attributes(file, stored | sent, stored, by="admin")
        await db.execute(SQL["set_attributes"], {"person": user_id, "values": Jsonb(values)})
        names = ", ".join(file.declared_of(sent))
        await record(db, admin, "set_attributes", user_id, names=names)
    return file.declared_of(values)

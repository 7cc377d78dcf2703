"""Keeping our tables and functions private, whatever the database grants by default.

Supabase, for one, can hand every new table to the role of its anonymous web API. The schema may
hold other people's tables too, so ours are known by name, from the files that create them.
"""

import re
from collections.abc import Iterable
from pathlib import Path

from infra.store.postgres import Connection, load_queries

SQL = load_queries(__file__, "privileges.sql")
CREATED = re.compile(r"\bCREATE [A-Z ]*(?:TABLE|VIEW|SEQUENCE|FUNCTION) (?:IF NOT EXISTS )?(\w+)")


def revoke_defaults(db: Connection, files: Iterable[Path]) -> None:
    """What someone granted on purpose, to a role that has no default grants, stays."""
    names = [name for path in files for name in CREATED.findall(path.read_text(encoding="utf-8"))]
    for (revoke,) in db.execute(SQL["revocations"], {"names": names}).fetchall():
        db.execute(revoke, prepare=False)

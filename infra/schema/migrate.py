"""Bringing a database up to date, from the files beside this one.

- `migrations/*.sql` change tables, each once and in order. They run in one transaction, with no
  trigger in place.
- `functions/*.sql` hold the one definition of each function, view and trigger. They are all made
  anew in that same transaction. A migration drops a function that has left these files.
- `migrations/*.online.sql` and `*.py` are slow steps that must not hold up writes: an index built
  CONCURRENTLY, or `run(db)` filling rows in batches. They run last, on today's schema and outside
  any transaction. One that is interrupted runs again from its start.
"""

import hashlib
import re
import runpy
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from infra.errors import MatchdeckError
from infra.schema.privileges import revoke_defaults
from infra.store.postgres import Connection, load_queries

SQL = load_queries(__file__)
FOLDER = Path(__file__).parent
MIGRATIONS = sorted(FOLDER.glob("migrations/[0-9]*"))
VALUES = FOLDER / "functions" / "values.sql"
FUNCTIONS = sorted(set(FOLDER.glob("functions/*.sql")) - {VALUES})


def pending(db: Connection) -> list[str]:
    """The names of the steps that this database has not had."""
    steps = [*(path.stem for path in MIGRATIONS), _functions_step()]
    if db.execute(SQL["history_table"]).fetchone() == (None,):
        return steps
    applied = {name for (name,) in db.execute(SQL["applied"])}
    todo = [step for step in steps if step not in applied]
    if todo and any(name[0].isdigit() for name in applied.difference(steps)):
        raise MatchdeckError(  # or our functions would replace the ones that its tables need
            "A newer Matchdeck has migrated this database. Run that one, or restore a backup."
        )
    return todo


def migrate(db: Connection) -> list[str]:
    """Returns the names of the steps that it applied."""
    with _alone(db):
        todo = pending(db)
        migrations = [path for path in MIGRATIONS if path.stem in todo]
        changes = [path for path in migrations if not _is_online(path)]
        if changes or _functions_step() in todo:
            _change_schema(db, changes)
        for path in filter(_is_online, migrations):
            _run_online(db, path)
        _keep_private(db)
    return todo


def _functions_step() -> str:
    """A name that changes whenever a function does."""
    text = b"".join(path.read_bytes() for path in (VALUES, *FUNCTIONS))
    return f"functions {hashlib.sha256(text).hexdigest()[:8]}"


def _is_online(migration: Path) -> bool:
    return migration.name.endswith((".online.sql", ".py"))


@contextmanager
def _alone(db: Connection) -> Iterator[None]:
    """Hold a lock, in a transaction of its own so that it works through PgBouncer.

    Others poll for it: an index built concurrently would wait for a statement that waited here.
    """
    with Connection.connect(db.info.dsn, password=db.info.password) as holder:
        while holder.execute(SQL["try_lock"], prepare=False).fetchone() != (True, "0"):
            time.sleep(0.1)
        yield


def _change_schema(db: Connection, migrations: list[Path]) -> None:
    functions = "\n".join(path.read_text(encoding="utf-8") for path in FUNCTIONS)
    names = re.findall(r"^CREATE FUNCTION (\w+)", functions, re.MULTILINE)
    with db.transaction():
        db.execute(SQL["prepare"], prepare=False)
        for (drop,) in db.execute(SQL["drop_functions"], {"names": names}).fetchall():
            db.execute(drop)
        db.execute(VALUES.read_bytes(), prepare=False)
        for path in migrations:
            db.execute(path.read_bytes())
            db.execute(SQL["record"], {"name": path.stem})
        db.execute(functions, prepare=False)
        db.execute(SQL["forget_functions"])
        db.execute(SQL["record"], {"name": _functions_step()})
        _keep_private(db)


def _keep_private(db: Connection) -> None:
    revoke_defaults(db, {*FOLDER.rglob("*.sql"), *MIGRATIONS})


def _run_online(db: Connection, migration: Path) -> None:
    if migration.suffix == ".py":
        runpy.run_path(str(migration))["run"](db)
    else:
        # One at a time, since several statements sent together make a transaction.
        for statement in migration.read_text(encoding="utf-8").split(";\n"):
            db.execute(statement, prepare=False)
    db.execute(SQL["record"], {"name": migration.stem})

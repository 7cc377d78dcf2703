"""Applying the SQL files in `migrations/`, each once and in order."""

from pathlib import Path

from infra.store.postgres import Connection

MIGRATIONS = sorted(Path(__file__).with_name("migrations").glob("*.sql"))


def pending(db: Connection) -> list[Path]:
    """The migrations that this database has not had."""
    if db.execute("SELECT to_regclass('migrations')").fetchone() == (None,):
        return MIGRATIONS
    applied = {name for (name,) in db.execute("SELECT name FROM migrations")}
    return [path for path in MIGRATIONS if path.stem not in applied]


def migrate(db: Connection) -> list[str]:
    """Bring the schema up to date in one transaction. Returns the names of what it applied."""
    with db.transaction():
        db.execute("SELECT pg_advisory_xact_lock(hashtext('matchdeck migrations'))")
        # Fail rather than queue behind a long reader, with all traffic queueing behind us.
        db.execute("SET LOCAL lock_timeout = '5s'")
        todo = pending(db)
        db.execute(
            "CREATE TABLE IF NOT EXISTS migrations"
            " (name text PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now())"
        )
        for path in todo:
            db.execute(path.read_bytes())
            db.execute("INSERT INTO migrations (name) VALUES (%s)", [path.stem])
    return [path.stem for path in todo]

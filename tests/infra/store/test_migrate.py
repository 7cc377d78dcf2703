from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from infra.store import migrate as migrations
from infra.store.postgres import connect


@pytest.fixture
def add_migration(tmp_path, monkeypatch):
    def add(name, sql):
        path = tmp_path / f"{name}.sql"
        path.write_text(sql)
        monkeypatch.setattr(migrations, "MIGRATIONS", [*migrations.MIGRATIONS, path])

    return add


def test_machines_that_deploy_together_apply_a_migration_once(settings, add_migration):
    add_migration("9000_notes", "CREATE TABLE notes (note text DEFAULT '100%')")

    def deploy(_):
        with connect(settings) as db:
            return migrations.migrate(db)

    with ThreadPoolExecutor(4) as machines:
        assert sorted(machines.map(deploy, range(4))) == [[], [], [], ["9000_notes"]]


def test_a_failed_migration_leaves_nothing_behind(db, add_migration):
    add_migration("9000_notes", "CREATE TABLE notes ()")
    add_migration("9001_broken", "DROP TABLE missing")
    with pytest.raises(psycopg.errors.UndefinedTable):
        migrations.migrate(db)
    assert [path.stem for path in migrations.pending(db)] == ["9000_notes", "9001_broken"]
    assert db.execute("SELECT to_regclass('notes')").fetchone() == (None,)

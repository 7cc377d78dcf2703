import re
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from infra.errors import MatchdeckError
from infra.schema import migrate as migrations
from infra.store.postgres import connect
from tests.support.schema import described, documented


@pytest.fixture
def add_migration(tmp_path, monkeypatch):
    def add(name, sql, suffix="sql"):
        path = tmp_path / f"{name}.{suffix}"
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
    assert migrations.pending(db) == ["9000_notes", "9001_broken"]
    assert db.execute("SELECT to_regclass('notes')").fetchone() == (None,)


def test_the_migrations_build_the_schema_that_the_file_shows(settings, db):
    assert described(db) == documented(settings)


def test_migrations_define_no_function():
    for path in migrations.MIGRATIONS:
        assert not re.search(r"CREATE (OR REPLACE )?(FUNCTION|TRIGGER|VIEW)", path.read_text())


def test_an_edited_function_replaces_the_stored_one(db, tmp_path, monkeypatch):
    path = tmp_path / "answers.sql"
    monkeypatch.setattr(migrations, "FUNCTIONS", [*migrations.FUNCTIONS, path])
    for kind in ("integer", "text"):
        path.write_text(f"CREATE FUNCTION answer(n {kind}) RETURNS {kind} LANGUAGE sql RETURN n;")
        (step,) = migrations.migrate(db)
        assert step.startswith("functions")
        stored = db.execute("SELECT oid::regprocedure::text FROM pg_proc WHERE proname = 'answer'")
        assert stored.fetchall() == [(f"answer({kind})",)]
    assert migrations.migrate(db) == []


def test_older_code_does_not_put_its_functions_on_newer_tables(db, tmp_path, add_migration):
    path = tmp_path / "answers.sql"
    path.write_text("CREATE FUNCTION answer() RETURNS integer LANGUAGE sql RETURN 42;")
    older = migrations.MIGRATIONS
    add_migration("9000_notes", "CREATE TABLE notes ()")
    with pytest.MonkeyPatch.context() as newer:
        newer.setattr(migrations, "FUNCTIONS", [*migrations.FUNCTIONS, path])
        migrations.migrate(db)
    with pytest.MonkeyPatch.context() as rolled_back:
        rolled_back.setattr(migrations, "MIGRATIONS", older)
        with pytest.raises(MatchdeckError, match="newer Matchdeck"):
            migrations.migrate(db)


def test_writes_go_on_while_an_index_is_built(settings, db, world, stage, add_migration):
    index = "CREATE INDEX CONCURRENTLY by_name ON profiles (name);\n"
    add_migration(
        "9000_names", f"DROP INDEX CONCURRENTLY IF EXISTS by_name;\n{index}", "online.sql"
    )
    writer = stage.hold("UPDATE profiles SET bio = 'hi' WHERE id = %s", world.person().id)
    with connect(settings) as deploying:
        building = stage.blocked(migrations.migrate, deploying)
        db.execute("SET lock_timeout = '1s'")
        world.person()
        writer.commit()
        assert building.result() == ["9000_names.online"]
    assert world.value("SELECT indisvalid FROM pg_index WHERE indexrelid = 'by_name'::regclass")


def test_a_step_in_python_that_fails_runs_again(db, add_migration):
    add_migration("9000_fill", "def run(db): db.execute('INSERT INTO notes VALUES (1)')", "py")
    with pytest.raises(psycopg.errors.UndefinedTable):
        migrations.migrate(db)
    db.execute("CREATE TABLE notes (note integer)")
    assert migrations.migrate(db) == ["9000_fill"]
    assert db.execute("TABLE notes").fetchall() == [(1,)]

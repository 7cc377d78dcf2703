from infra.schema import migrate
from infra.store.postgres import connect

REACHABLE = """
    SELECT relname FROM pg_class WHERE relnamespace = 'public'::regnamespace AND CASE
        WHEN relkind = 'S' THEN has_sequence_privilege(%(role)s, oid, 'usage, select, update')
        ELSE has_table_privilege(%(role)s, oid, 'select, insert, update, delete, truncate') END
    UNION SELECT proname FROM pg_proc
    WHERE pronamespace = 'public'::regnamespace AND has_function_privilege(%(role)s, oid, 'execute')
"""


def test_default_grants_reach_none_of_ours_and_all_of_theirs(settings, db, tmp_path, monkeypatch):
    anonymous, analyst = f"anonymous_{db.info.dbname}", f"analyst_{db.info.dbname}"
    db.execute(f"CREATE ROLE {anonymous}; CREATE ROLE {analyst}")
    db.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    for kind in ("TABLES", "SEQUENCES", "FUNCTIONS"):
        db.execute(f"ALTER DEFAULT PRIVILEGES GRANT ALL ON {kind} TO {anonymous}, PUBLIC")
    db.execute("CREATE TABLE theirs ()")
    migrate.migrate(db)
    db.execute(f"GRANT SELECT ON job_runs TO {analyst}")

    later = tmp_path / "9000_notes.online.sql"
    later.write_text("CREATE TABLE notes (id serial)")
    monkeypatch.setattr(migrate, "MIGRATIONS", [*migrate.MIGRATIONS, later])
    with connect(settings) as again:
        migrate.migrate(again)

    assert db.execute(REACHABLE, {"role": anonymous}).fetchall() == [("theirs",)]
    assert set(db.execute(REACHABLE, {"role": analyst})) == {("theirs",), ("job_runs",)}

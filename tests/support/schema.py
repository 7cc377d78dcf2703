"""What a database's catalog holds, in a form that does not depend on the order of its making."""

from infra.schema import migrate
from infra.store.postgres import connect

CATALOG = """
    WITH ours AS (
        SELECT * FROM pg_class
        WHERE relnamespace = current_schema()::regnamespace AND relname NOT LIKE 'migrations%'
            AND NOT (relkind = 'i' AND relispartition))  -- its parent stands for it
    SELECT concat_ws(' ', relname, relkind, reloptions, pg_get_expr(relpartbound, oid)) FROM ours
    UNION ALL
    SELECT concat_ws(' ', relname, attname, format_type(atttypid, atttypmod), attnotnull,
        attidentity, attgenerated, pg_get_expr(adbin, adrelid))
    FROM ours JOIN pg_attribute ON attrelid = ours.oid
    LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
    WHERE attnum > 0 AND NOT attisdropped AND relkind IN ('r', 'p', 'v')
    UNION ALL
    SELECT concat_ws(' ', relname, pg_get_constraintdef(c.oid))
    FROM ours JOIN pg_constraint c ON conrelid = ours.oid
    UNION ALL
    SELECT concat_ws(' ', pg_get_indexdef(oid), indisvalid)
    FROM ours JOIN pg_index ON indexrelid = oid
    UNION ALL
    SELECT pg_get_triggerdef(t.oid) FROM ours JOIN pg_trigger t ON tgrelid = ours.oid
    WHERE NOT tgisinternal
    UNION ALL
    SELECT concat(proname, '(', pg_get_function_arguments(oid), ')') FROM pg_proc
    WHERE pronamespace = current_schema()::regnamespace
"""


def described(db):
    ((schema,),) = db.execute("SELECT current_schema()")
    return {line.replace(f" {schema}.", " ") for (line,) in db.execute(CATALOG)}


def documented(settings):
    """The description of a schema made from `schema.sql` and the functions."""
    with connect(settings) as db, db.transaction(force_rollback=True):
        db.execute("CREATE SCHEMA documented; SET search_path = documented")
        db.execute("SET check_function_bodies = off")
        for path in (migrate.VALUES, migrate.FOLDER / "schema.sql", *migrate.FUNCTIONS):
            db.execute(path.read_bytes())
        return described(db)

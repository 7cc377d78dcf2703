-- name: try_lock
SELECT pg_try_advisory_xact_lock(hashtext('matchdeck migrations')),
    set_config('idle_in_transaction_session_timeout', '0', true);

-- name: history_table
SELECT to_regclass('migrations');

-- name: applied
SELECT name FROM migrations;

-- name: prepare
-- Fail rather than queue behind a long reader, with all traffic queueing behind us. A function's
-- body is not checked, so that it may call one from a later file.
SET LOCAL lock_timeout = '5s';
SET LOCAL check_function_bodies = off;
CREATE TABLE IF NOT EXISTS migrations (
    name text PRIMARY KEY,
    applied_at timestamptz NOT NULL DEFAULT now()
);

-- name: drop_functions
-- Statements that drop our functions of these names, whatever their arguments, with their triggers.
SELECT format('DROP FUNCTION IF EXISTS %%s CASCADE', oid::regprocedure) FROM pg_proc
WHERE proname = ANY(%(names)s) AND pronamespace = current_schema()::regnamespace;

-- name: forget_functions
DELETE FROM migrations WHERE name LIKE 'functions %';

-- name: record
INSERT INTO migrations (name) VALUES (%(name)s);

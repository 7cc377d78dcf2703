-- name: open
-- Take a snapshot, and return the stored one beside it. This is a write on purpose: its commit
-- makes the snapshot's xids durable, where a crash could otherwise hand them out again. A
-- snapshot from another cluster (dump and restore) means nothing here, so it is dropped.
INSERT INTO cursors AS c (name, system_identifier)
SELECT %(name)s, system_identifier FROM pg_control_system()
ON CONFLICT (name) DO UPDATE SET
    snapshot = CASE WHEN c.system_identifier = excluded.system_identifier THEN c.snapshot END,
    system_identifier = excluded.system_identifier
RETURNING c.snapshot::text, pg_current_snapshot()::text, server_run();

-- name: advance
-- Move on, unless another reader of the same name got there first. A restore or a failover takes
-- the stored snapshot back with the rows, but `until` may then be from a past that was lost.
UPDATE cursors SET snapshot = %(until)s::pg_snapshot, advanced_at = now()
WHERE name = %(name)s AND snapshot::text IS NOT DISTINCT FROM %(since)s AND server_run() = %(run)s;

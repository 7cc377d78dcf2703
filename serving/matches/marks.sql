-- name: mark
-- Unlike a snapshot's xmax, a committed xid is never reused after a crash. Rows of a restored dump
-- can carry xids from our future, which say nothing about the present.
SELECT system_identifier, newest::text::bigint, ARRAY(
    SELECT running::text::bigint FROM pg_snapshot_xip(pg_current_snapshot()) running
    WHERE running < newest) AS running,
    server_run(), inbox_digest(%(viewer)s, newest)
FROM pg_control_system(), coalesce((
    SELECT xid FROM inbox
    WHERE person = %(viewer)s AND xid < pg_snapshot_xmax(pg_current_snapshot())
    ORDER BY xid DESC LIMIT 1), '0') newest;

-- name: digest
SELECT inbox_digest(%(viewer)s, %(newest)s::text::xid8) AS digest;

DROP INDEX CONCURRENTLY IF EXISTS outbox_by_sender;
CREATE INDEX CONCURRENTLY outbox_by_sender ON outbox (sender) WHERE sender IS NOT NULL;

DROP INDEX CONCURRENTLY IF EXISTS pushes_by_sender;
CREATE INDEX CONCURRENTLY pushes_by_sender ON pushes (sender) WHERE sender IS NOT NULL;

DROP INDEX CONCURRENTLY IF EXISTS inbox_waiting;
CREATE INDEX CONCURRENTLY inbox_waiting ON inbox (person, active_at)
WHERE other IS NOT NULL AND (unread > 0 OR last_seq = 0 AND NOT opened);

DROP INDEX CONCURRENTLY IF EXISTS inbox_by_change;
CREATE INDEX CONCURRENTLY inbox_by_change ON inbox (person, xid, match_id);
DROP INDEX CONCURRENTLY IF EXISTS inbox_changes;

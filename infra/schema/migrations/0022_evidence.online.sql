DROP INDEX CONCURRENTLY IF EXISTS messages_undelivered;
CREATE INDEX CONCURRENTLY messages_undelivered ON messages (match_id, sender, seq)
WHERE status <> 'delivered';

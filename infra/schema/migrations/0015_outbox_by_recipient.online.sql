-- For erasure.
DROP INDEX CONCURRENTLY IF EXISTS outbox_by_recipient;
CREATE INDEX CONCURRENTLY outbox_by_recipient ON outbox (recipient);

-- Every statement whose name starts with `sweep_` is run, in this order, on the ids of deleted
-- people. To erase one more table, add one. It must use an index, and be safe to repeat.

-- name: anything_to_erase
SELECT EXISTS (SELECT FROM erasures WHERE swept_at IS NULL)
    OR EXISTS (SELECT FROM loose_photos WHERE due_at <= now()) AS found;

-- name: lake
-- Whether an ingest ever began, and whether one ever finished a table. It commits its cursor
-- before it reads a row.
SELECT count(*) > 0 AS began, count(snapshot) > 0 AS filled FROM cursors
WHERE starts_with(name, 'ingest ');

-- name: pending
-- With the seconds since each was deleted.
SELECT person, date_part('epoch', now() - requested_at) FROM erasures;

-- name: longest_wait
SELECT coalesce(date_part('epoch', now() - min(requested_at)), 0) AS seconds FROM erasures;

-- name: unswept
SELECT person FROM erasures WHERE swept_at IS NULL ORDER BY requested_at LIMIT 20;

-- name: mark_swept
UPDATE erasures SET swept_at = now() WHERE person = ANY(%(people)s);

-- name: sweep_evidence
SELECT keep_messages(person) FROM unnest(%(people)s::bigint[]) person;

-- name: sweep_conversations
-- Before the pairs, through which it finds them.
SELECT erase_conversations(person) FROM unnest(%(people)s::bigint[]) person;

-- name: sweep_outbox
DELETE FROM outbox WHERE recipient = ANY(%(people)s);

-- name: sweep_cards_received
DELETE FROM sent_cards WHERE recipient = ANY(%(people)s);

-- name: sweep_pairs
DELETE FROM pairs WHERE low = ANY(%(people)s) OR high = ANY(%(people)s);

-- name: sweep_blocks
DELETE FROM blocks WHERE blocker = ANY(%(people)s) OR blocked = ANY(%(people)s);

-- name: sweep_subscriptions
DELETE FROM subscriptions WHERE person = ANY(%(people)s);

-- name: sweep_boosts
DELETE FROM boosts WHERE person = ANY(%(people)s);

-- name: sweep_imported_photos
DELETE FROM imported_photos WHERE person = ANY(%(people)s);

-- name: sweep_features
DELETE FROM person_features WHERE id = ANY(%(people)s);

-- name: sweep_active_days
DELETE FROM active_days WHERE person = ANY(%(people)s);

-- name: sweep_reports_made
-- What they reported still protects others, so it stays, without their id.
UPDATE reports SET reporter = NULL WHERE reporter = ANY(%(people)s);

-- name: sweep_audit_log
-- An entry names them only while it explains a sanction or a report.
UPDATE audit_log a SET person = NULL, subject_hash = NULL
WHERE person = ANY(%(people)s)
    AND NOT EXISTS (SELECT FROM sanctions WHERE subject_hash = a.subject_hash)
    AND NOT EXISTS (SELECT FROM reports WHERE subject_hash = a.subject_hash);

-- name: open_transactions
-- Those that have touched one of our tables, but for vacuums. Every role can see all locks, where
-- pg_stat_activity hides the transactions of other roles.
SELECT DISTINCT virtualtransaction FROM pg_locks
WHERE database = (SELECT oid FROM pg_database WHERE datname = current_database())
    AND relation IN (SELECT oid FROM pg_class WHERE relnamespace = current_schema()::regnamespace)
    AND pid IS DISTINCT FROM pg_backend_pid()
    AND NOT EXISTS (SELECT FROM pg_stat_progress_vacuum vacuum WHERE vacuum.pid = pg_locks.pid);

-- name: drop_profiles
DELETE FROM profiles WHERE id = ANY(%(people)s);

-- name: strike_off
DELETE FROM erasures WHERE person = ANY(%(people)s);

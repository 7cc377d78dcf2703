-- name: pending
SELECT person FROM erasures;

-- name: unswept
SELECT person FROM erasures WHERE swept_at IS NULL ORDER BY requested_at LIMIT 20;

-- name: mark_swept
UPDATE erasures SET swept_at = now() WHERE person = ANY(%(people)s);

-- name: sweep_conversations
-- Before the pairs, through which it finds them.
SELECT erase_conversations(person) FROM unnest(%(people)s::bigint[]) person;

-- name: sweep_outbox
DELETE FROM outbox WHERE recipient = ANY(%(people)s);

-- name: sweep_swipes_made
DELETE FROM swipes WHERE swiper = ANY(%(people)s);

-- name: sweep_likes_received
DELETE FROM swipes WHERE target = ANY(%(people)s) AND decision >= 2;

-- name: sweep_pairs
DELETE FROM pairs WHERE low = ANY(%(people)s) OR high = ANY(%(people)s);

-- name: sweep_blocks
DELETE FROM blocks WHERE blocker = ANY(%(people)s) OR blocked = ANY(%(people)s);

-- name: sweep_boosts
DELETE FROM boosts WHERE person = ANY(%(people)s);

-- name: sweep_features
DELETE FROM person_features WHERE id = ANY(%(people)s);

-- name: sweep_reports_made
-- What they reported still protects others, so it stays, without their id.
UPDATE reports SET reporter = NULL WHERE reporter = ANY(%(people)s);

-- name: sweep_audit_log
-- An entry keeps their id only while it explains a ban or a report.
UPDATE audit_log a SET person = NULL
WHERE person = ANY(%(people)s)
    AND NOT EXISTS (SELECT FROM bans WHERE person = a.person)
    AND NOT EXISTS (SELECT FROM reports WHERE reported = a.person);

-- name: was_received
-- A condition on a swipe. It takes a scan: only likes are indexed by target.
target = ANY(%(people)s)

-- name: nothing_older_runs
SELECT NOT EXISTS (
    SELECT FROM pg_stat_activity
    WHERE datname = current_database() AND backend_type = 'client backend'
        AND xact_start < %(time)s AND wait_event IS DISTINCT FROM 'advisory');

-- name: forget
WITH gone AS (DELETE FROM profiles WHERE id = ANY(%(people)s))
DELETE FROM erasures WHERE person = ANY(%(people)s);

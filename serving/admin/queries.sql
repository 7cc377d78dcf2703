-- name: audit
INSERT INTO audit_log (admin, action, person, details)
VALUES (%(admin)s, %(action)s, %(person)s, %(details)s);

-- name: audit_log
SELECT id, admin, action, person AS user_id, details, at FROM audit_log
WHERE id < %(before)s AND (%(person)s::bigint IS NULL OR person = %(person)s)
ORDER BY id DESC LIMIT %(limit)s;

-- name: open_reports
SELECT * FROM reports
WHERE resolution IS NULL AND (created_at, id) > (%(at)s, %(id)s)
ORDER BY created_at, id LIMIT %(limit)s;

-- name: reports_about
SELECT * FROM reports
WHERE reported = %(person)s AND (created_at, id) > (%(at)s, %(id)s)
ORDER BY created_at, id LIMIT %(limit)s;

-- name: resolve
UPDATE reports SET resolution = %(resolution)s, resolved_at = now() WHERE id = %(report)s
RETURNING reported;

-- name: account
SELECT id AS user_id, name, status, paused, created_at FROM profiles
WHERE subject = %(subject)s AND status <> 'deleted';

-- name: subject_of
-- Someone who deleted their account is still known to the reports about them.
SELECT subject FROM profiles WHERE id = %(person)s AND status <> 'deleted'
UNION ALL SELECT subject FROM bans WHERE person = %(person)s
UNION ALL SELECT subject FROM reports WHERE reported = %(person)s AND subject IS NOT NULL
LIMIT 1;

-- name: set_status
-- By subject, which also finds a new account of someone who deleted the reported one.
SELECT set_status(id, %(status)s) FROM profiles WHERE subject = %(subject)s;

-- name: ban
INSERT INTO bans (subject, person, reason) VALUES (%(subject)s, %(person)s, %(reason)s)
ON CONFLICT (subject) DO UPDATE SET reason = excluded.reason;

-- name: unban
DELETE FROM bans WHERE subject = %(subject)s;

-- name: bans
SELECT person AS user_id, subject, reason, banned_at FROM bans
WHERE (banned_at, person) > (%(at)s, %(id)s)
ORDER BY banned_at, person LIMIT %(limit)s;

-- name: boost
-- It replaces any that is running, so a retry does not boost twice.
WITH ended AS (DELETE FROM boosts WHERE person = %(person)s AND expires_at > now())
INSERT INTO boosts (person, factor, expires_at)
SELECT id, %(factor)s, now() + make_interval(mins => %(minutes)s)
FROM profiles WHERE id = %(person)s AND status = 'active'
RETURNING expires_at;

-- name: end_boost
DELETE FROM boosts WHERE person = %(person)s AND expires_at > now() RETURNING id;

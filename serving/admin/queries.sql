-- name: audit
INSERT INTO audit_log (admin, action, person, subject_hash, details)
VALUES (%(admin)s, %(action)s, %(person)s, subject_hash_of(%(person)s), %(details)s);

-- name: audit_log
SELECT id, admin, action, person AS user_id, details, at FROM audit_log
WHERE id < %(before)s ORDER BY id DESC LIMIT %(limit)s;

-- name: audit_log_about
SELECT id, admin, action, person AS user_id, details, at FROM audit_log
WHERE subject_hash = (SELECT subject_hash_of(%(person)s)) AND id < %(before)s
ORDER BY subject_hash DESC, id DESC LIMIT %(limit)s;

-- name: open_reports
SELECT * FROM reports
WHERE resolution IS NULL AND (created_at, id) > (%(at)s, %(id)s)
ORDER BY created_at, id LIMIT %(limit)s;

-- name: reports_about
SELECT * FROM reports
WHERE subject_hash = (SELECT subject_hash_of(%(person)s)) AND (created_at, id) > (%(at)s, %(id)s)
ORDER BY created_at, id LIMIT %(limit)s;

-- name: lock_report
SELECT reported, reason, resolution FROM reports WHERE id = %(report)s FOR NO KEY UPDATE;

-- name: lock_reported
-- A suspension may follow, and a subject is locked before anything else.
SELECT lock_subjects(ARRAY[subject_hash]) FROM reports WHERE id = %(report)s;

-- name: resolve
UPDATE reports SET resolution = %(resolution)s, resolved_at = now() WHERE id = %(report)s;

-- name: account
SELECT id AS user_id, name, status, paused, created_at FROM profiles
WHERE subject = %(subject)s AND status <> 'deleted';

-- name: person
SELECT p.id AS user_id, p.subject, p.paused, p.created_at, p.photo_ids,
    CASE WHEN p.id IS NOT NULL THEN shown(p) END AS shown,
    (SELECT reason FROM sanctions WHERE (subject_hash, kind) = (hash, 'banned')) AS banned_for,
    (SELECT reason FROM sanctions WHERE (subject_hash, kind) = (hash, 'suspended')) AS suspended_for
FROM subject_hash_of(%(person)s) hash CROSS JOIN account_of(hash) account
LEFT JOIN profiles p ON p.id = account
WHERE hash IS NOT NULL;

-- name: impose
SELECT impose(%(kind)s, %(person)s, %(reason)s);

-- name: subject_of
SELECT hash FROM subject_hash_of(%(person)s) hash WHERE hash IS NOT NULL;

-- name: lift
SELECT lift(%(kind)s, %(subject_hash)s);

-- name: age_refusal
SELECT person FROM sanctions WHERE (subject_hash, kind) = (subject_hash(%(subject)s), 'underage');

-- name: sanctions
SELECT person AS user_id, subject, reason, since FROM sanctions
WHERE kind = %(kind)s AND (since, person) > (%(at)s, %(id)s)
ORDER BY since, person LIMIT %(limit)s;

-- name: review_content
SELECT * FROM review_content(%(content)s, %(passes)s);

-- name: remove_text
SELECT remove_text(id, %(field)s, %(blank)s) FROM profiles
WHERE id = %(person)s AND status <> 'deleted';

-- name: remove_photo
SELECT detach_photo(%(person)s, %(photo)s);

-- name: boost
-- It replaces any that is running, so a retry does not boost twice.
WITH ended AS (DELETE FROM boosts WHERE person = %(person)s AND expires_at > now())
INSERT INTO boosts (person, factor, expires_at)
SELECT id, %(factor)s, now() + make_interval(mins => %(minutes)s)
FROM profiles WHERE id = %(person)s AND status = 'active'
RETURNING expires_at;

-- name: end_boost
DELETE FROM boosts WHERE person = %(person)s AND expires_at > now() RETURNING id;

-- name: lock_attributes
SELECT attributes FROM profiles WHERE id = %(person)s AND status <> 'deleted' FOR NO KEY UPDATE;

-- name: set_attributes
UPDATE profiles SET attributes = %(values)s WHERE id = %(person)s;

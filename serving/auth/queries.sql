-- name: person
SELECT id, status FROM profiles WHERE subject = %(subject)s AND status <> 'deleted';

-- name: ban
-- A ban outlives the profile.
SELECT person FROM bans WHERE subject = %(subject)s;

-- name: lock_subject
-- Orders a sign-up and the ban of a subject who has no profile, so that neither misses the other.
SELECT pg_advisory_xact_lock(hashtextextended(%(subject)s, 0));

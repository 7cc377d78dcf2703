-- name: person
SELECT id, status FROM profiles WHERE subject = %(subject)s AND status <> 'deleted';

-- name: sanction
-- It outlives the profile.
SELECT sanction_on(subject_hash(%(subject)s)) AS kind;

-- name: lock_subject
SELECT lock_subjects(ARRAY[subject_hash(%(subject)s)]);

-- name: find_people
-- An id for each subject, in order, or a code of subjects.py, or null if they are unknown. Someone
-- who erased their account and came back is a new person, to whom the old rows do not belong.
SELECT array_agg(CASE
    WHEN e.subject_hash IS NOT NULL OR p.status = 'deleted' THEN 0
    WHEN p.id IS NOT NULL THEN p.id
    WHEN sanction_on(subject_hash(named.subject)) IS NOT NULL THEN -1
END ORDER BY named.place)
FROM unnest(%(subjects)s::text[]) WITH ORDINALITY AS named (subject, place)
LEFT JOIN profiles p USING (subject)
LEFT JOIN erased_subjects e ON e.subject_hash = subject_hash(named.subject);

-- name: count_deletions
-- It only ever rises, and does so with the deletion of anyone whom `find_people` has found.
SELECT count(*) FROM erased_subjects;

-- name: gone_among
SELECT person FROM unnest(%(people)s::bigint[]) AS person
WHERE NOT EXISTS (SELECT FROM profiles WHERE id = person AND status <> 'deleted');

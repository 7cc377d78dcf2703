-- name: departed
-- Which of these people are banned, deleted or already erased.
SELECT id, status FROM unnest(%(people)s::bigint[]) id
LEFT JOIN LATERAL (SELECT status FROM profiles p WHERE p.id = id.id LIMIT 1) found ON true
WHERE status IS DISTINCT FROM 'active';

-- name: other
-- The other person of an active match.
SELECT other FROM inbox
WHERE (person, match_id) = (%(person)s, %(match_id)s) AND other IS NOT NULL;

-- name: server_run
SELECT server_run();

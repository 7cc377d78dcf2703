-- Each returns how many rows it added, and how many it did not because they were lifted here.

-- name: add_blocks
SELECT add_blocks(%(one)s::text[], %(other)s::text[], %(blocked_at)s::timestamptz[]), count(*)
FROM unnest(%(one)s::text[], %(other)s::text[]) given (one, other)
WHERE NOT (
    SELECT bool_or(active) FROM subject_blocks
    WHERE (blocked_hash, blocker_hash) = (subject_hash(other), subject_hash(one)));

-- name: add_bans
SELECT add_bans(%(subject)s::text[], %(reason)s::text[]), count(*)
FROM unnest(%(subject)s::text[]) given (subject), subject_hash(subject) hash
WHERE EXISTS (SELECT FROM audit_log WHERE subject_hash = hash AND action = 'unban')
    AND sanction_on(hash) IS DISTINCT FROM 'banned';

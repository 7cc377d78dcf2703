-- name: lock
-- Returns those that were never a match.
SELECT low, high FROM lock_history(%(one)b::bigint[], %(other)b::bigint[]) WHERE state = 'none';

-- name: store
SELECT outcome, count(*) FROM import_matches(
    %(one)s::bigint[], %(other)s::bigint[],
    %(matched_at)s::timestamptz[], %(closed_at)s::timestamptz[]) outcome
GROUP BY outcome;

-- name: never_matched
SELECT DISTINCT least(a, b), greatest(a, b) FROM unnest(%s::bigint[], %s::bigint[]) p (a, b)
WHERE coalesce(
    (SELECT state = 'none' FROM pairs WHERE (low, high) = (least(a, b), greatest(a, b))), true)
ORDER BY 1, 2;

-- name: lock
SELECT low, high, state, match_id FROM lock_pairs(%s::bigint[], %s::bigint[]);

-- name: make
SELECT low, high, make_match(low, high, history_at, km)
FROM unnest(%s::bigint[], %s::bigint[], %s::timestamptz[], %s::smallint[])
    due (low, high, history_at, km);

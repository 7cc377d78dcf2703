-- name: store
SELECT outcome, count(*) FROM import_matches(
    %(one)s::bigint[], %(other)s::bigint[],
    %(matched_at)s::timestamptz[], %(closed_at)s::timestamptz[]) outcome
GROUP BY outcome;

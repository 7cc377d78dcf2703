-- Each part is read in the order of an index and stops at the limit, however long the queue is.

-- name: grave
SELECT 'report' AS kind, true AS grave, created_at AS since, id, 0 AS seq, reported AS user_id,
    reason, to_jsonb(r) AS detail
FROM unnest(%(grave)s::text[]) wanted, LATERAL (
    SELECT * FROM reports
    WHERE resolution IS NULL AND reason = wanted AND (created_at, id) > (%(at)s, %(id)s)
    ORDER BY created_at, id LIMIT %(limit)s) r
ORDER BY since, id LIMIT %(limit)s;

-- name: others
(SELECT 'report' AS kind, false AS grave, created_at AS since, id, 0 AS seq, reported AS user_id,
    reason, to_jsonb(r) AS detail
 FROM reports r
 WHERE resolution IS NULL AND reason <> ALL (%(grave)s::text[])
    AND (created_at, id) > (%(at)s, %(id)s)
 ORDER BY created_at, id LIMIT %(limit)s)
UNION ALL
(SELECT 'message', false, sent_at, match_id, seq, sender, reason, to_jsonb(m) FROM messages m
 WHERE status = 'held' AND (sent_at, match_id, seq) > (%(at)s, %(id)s, %(seq)s)
 ORDER BY sent_at, match_id, seq LIMIT %(limit)s)
UNION ALL
(SELECT 'content', false, held_at, id, 0, person, reason, to_jsonb(h) FROM held_content h
 WHERE waiting AND (held_at, id) > (%(at)s, %(id)s)
 ORDER BY held_at, id LIMIT %(limit)s)
ORDER BY since, id, seq LIMIT %(limit)s;

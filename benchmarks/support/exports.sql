-- name: ids
SELECT array_agg(subject), array_agg(id) FROM profiles;

-- name: pairs
SELECT array_agg(low), array_agg(high), array_agg(match_id) FROM pairs;

-- name: plain_swipes
-- This and the next run in DuckDB.
SELECT a.id, b.id, list_position(['pass', 'like', 'super'], decision), swiped_at
FROM given JOIN ids a ON a.subject = swiper JOIN ids b ON b.subject = target
ORDER BY swiped_at;

-- name: plain_messages
SELECT match_id, row_number() OVER (PARTITION BY match_id ORDER BY sent_at), a.id, sent_at,
    'imported-' || left(uuid()::text, 16), text, 'delivered'
FROM given JOIN ids a ON a.subject = sender JOIN ids b ON b.subject = recipient
JOIN pairs ON low = least(a.id, b.id) AND high = greatest(a.id, b.id)
ORDER BY sent_at;

-- name: record
-- Commit a group of swipes.
SELECT * FROM record_swipes(
    %s::bigint[], %s::bigint[], %s::smallint[], %s::bigint[],
    %s::integer[], %s::smallint[], %s::smallint[], %s::smallint[]);

-- name: make_matches
-- Run the match upsert for each pair.
SELECT * FROM make_matches(%s::bigint[], %s::bigint[]) WHERE match_id IS NOT NULL;

-- name: undo
SELECT * FROM undo_swipe(%s, %s, %s);

-- name: unanswered_likes
-- A subquery: the newest likes of the viewer that wait for an answer, from people in reach.
-- It has no joins, which would be planned for an average person and crawl for a popular one.
SELECT swiper, swiped_at FROM swipes s
WHERE target = %(viewer)s AND decision >= 2
    AND (swiped_at, swiper) < (%(at)s, %(id)s::bigint)
    AND (SELECT decision > 0 FROM swipes WHERE (swiper, target) = (%(viewer)s, s.swiper))
        IS NOT TRUE
    AND swiper NOT IN (SELECT other FROM separated WHERE person = %(viewer)s)
    AND (SELECT visible FROM profiles WHERE id = s.swiper)
ORDER BY swiped_at DESC, swiper DESC LIMIT %(limit)s

-- name: likes_page
SELECT {card_columns}, likes.swiped_at
FROM ({likes}) likes JOIN profiles c ON c.id = likes.swiper JOIN profiles v ON v.id = %(viewer)s
WHERE v.visible  -- whoever hides sees nobody
ORDER BY likes.swiped_at DESC, likes.swiper DESC;

-- name: likes_total
SELECT count(*) AS total FROM ({likes}) likes;

-- name: take_turn
-- One worker reads a window; the others skip it. One that hangs loses its turn with its session.
SELECT pg_try_advisory_xact_lock(hashtext(%s)),
    set_config('idle_in_transaction_session_timeout', '10s', true),
    set_config('enable_seqscan', 'off', true), set_config('jit', 'off', true);

-- name: unmatched_likes
-- Changed likes that are returned, and whose pair has never matched. Blocks and bans are left to
-- the upsert, which sees them under its locks. Subqueries keep this to one probe per like.
SELECT swiper, target FROM {changed} s
WHERE decision >= 2 AND imported = %s AND swiper <> target AND CASE
    WHEN (SELECT decision FROM swipes WHERE (swiper, target) = (s.target, s.swiper)) >= 2
    THEN coalesce((
        SELECT state = 'none' FROM pairs
        WHERE (low, high) = (least(s.swiper, s.target), greatest(s.swiper, s.target))), true)
    END;

-- name: backlog
-- Seconds since the reconciler last finished a window, and the age of the oldest unsent event.
SELECT
    extract(epoch FROM now() - coalesce(
        (SELECT advanced_at FROM cursors WHERE name = %(cursor)s),
        (SELECT min(applied_at) FROM migrations)))::float8 AS lag,
    coalesce(extract(epoch FROM now() - (
        SELECT min(created_at) FROM outbox WHERE delivered_at IS NULL)), 0)::float8 AS outbox_age;

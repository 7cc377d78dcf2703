-- name: admit_swipes
SELECT * FROM admit_swipes(%s::bigint[], %s::bigint[]);

-- name: admit_undo
SELECT * FROM admit_undo(%s, %s);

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
SELECT pg_try_advisory_xact_lock(hashtext(%s)), give_up_locks_if_idle();

-- name: rechecks
SELECT id, person, other FROM rechecks ORDER BY id LIMIT 100;

-- name: finish_rechecks
DELETE FROM rechecks WHERE id = ANY(%(ids)s);

-- name: backlog
-- Seconds since the reconciler last finished a window, and the age of the oldest unsent event.
SELECT
    extract(epoch FROM now() - coalesce(
        (SELECT advanced_at FROM cursors WHERE name = %(cursor)s),
        (SELECT min(applied_at) FROM migrations)))::float8 AS lag,
    coalesce(extract(epoch FROM now() - (
        SELECT min(created_at) FROM outbox WHERE delivered_at IS NULL)), 0)::float8 AS outbox_age;

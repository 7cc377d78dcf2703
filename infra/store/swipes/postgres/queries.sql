-- name: standing
SELECT * FROM standing_swipes(%s::bigint[], %s::bigint[]);

-- name: given
SELECT person, likes, supers FROM likes_given WHERE person = ANY(%s::bigint[]) AND day = %s;

-- name: keep_distances
UPDATE swipes s SET distance_km = given.km
FROM unnest(%s::bigint[], %s::bigint[], %s::smallint[]) given (swiper, target, km), LATERAL (
    SELECT FROM swipes WHERE (swiper, target) = (given.swiper, given.target)
    FOR NO KEY UPDATE SKIP LOCKED) unlocked
WHERE (s.swiper, s.target) = (given.swiper, given.target) AND s.distance_km IS NULL;

-- name: glance
SELECT * FROM glance_at_swipes(%s, %s::bigint[], %s);

-- name: decided_by
SELECT decided_by(%s);

-- name: latest
SELECT * FROM latest_swipes(%s, %s);

-- name: undone_since
SELECT * FROM undone_since(%s, %s, %s);

-- name: history
SELECT target, decision, swiped_at FROM swipes WHERE swiper = %s AND target > %s::bigint
ORDER BY target LIMIT %s;

-- name: waiting_likes
SELECT * FROM waiting_likes(%s, %s, %s, %s, %s, %s);

-- name: mutual_likes_of
SELECT a.swiper, a.target FROM swipes a JOIN swipes b ON (b.swiper, b.target) = (a.target, a.swiper)
WHERE a.swiper IN (SELECT unnest(%s::bigint[])) AND is_like(a.decision) AND is_like(b.decision)
    AND a.swiper <> a.target;

-- name: stream_settings
-- For the length of a transaction, which may outlast any request's.
SELECT set_config('enable_seqscan', 'off', true), set_config('jit', 'off', true),
    set_config('statement_timeout', '0', true);

-- name: mutual_likes
-- The subquery keeps this to one probe per like.
SELECT swiper, target FROM {changed} s
WHERE is_like(decision) AND imported = %s AND swiper <> target
    AND (SELECT is_like(decision) FROM swipes WHERE (swiper, target) = (s.target, s.swiper));

-- name: take_turn
SELECT pg_try_advisory_xact_lock(hashtext(%s)), give_up_locks_if_idle();

-- name: newly_answered
-- The likes that changed swipes answer, and the changed likes that have an answer already.
SELECT liked.swiper, liked.target FROM {changed} s, LATERAL (
    SELECT decision, answered FROM swipes WHERE (swiper, target) = (s.target, s.swiper) OFFSET 0
) back, LATERAL (
    VALUES (s.swiper, s.target, s.decision, s.answered),
        (s.target, s.swiper, back.decision, back.answered)
) liked (swiper, target, decision, answered)
WHERE NOT is_undone(s.decision) AND NOT is_undone(back.decision)
    AND is_like(liked.decision) AND NOT liked.answered;

-- name: mark_answered
SELECT mark_answered(%s::bigint[], %s::bigint[]);

-- name: analyze
ANALYZE swipes;

-- name: erase_made
DELETE FROM swipes WHERE swiper = ANY(%s::bigint[]);

-- name: erase_likes_received
DELETE FROM swipes WHERE target = ANY(%s::bigint[]) AND is_like(decision);

-- name: erase_given
DELETE FROM likes_given WHERE person = ANY(%s::bigint[]);

-- name: was_received
-- A condition. It takes a scan: only likes are indexed by target.
target = ANY(%(people)s::bigint[])

-- name: is_old_pass
-- A condition. A reader has read a row if its snapshot sees it. For a reader's sake a pass that
-- followed an undo stays: a new swipe would start again at revision 1, and lose to it.
is_pass(decision) AND swiped_at < %(before)s AND (
    %(reader)s::text IS NULL OR revision = 1 AND pg_visible_in_snapshot(xid, (
        SELECT snapshot FROM cursors JOIN pg_control_system() USING (system_identifier)
        WHERE name = %(reader)s)))

-- name: delete_in_pages
-- In one range of pages of each partition.
DELETE FROM swipes WHERE ctid >= %(start)s::tid AND ctid < %(end)s::tid AND ({condition});

-- name: size
-- The bytes of all partitions, and the pages of the largest.
SELECT sum(pg_relation_size(relid)),
    max(pg_relation_size(relid)) / current_setting('block_size')::int
FROM pg_partition_tree('swipes');

-- name: count
SELECT count(*) FROM swipes WHERE NOT is_undone(decision);

-- name: estimate
-- From the last ANALYZE, scaled by how the table has grown since.
EXPLAIN (FORMAT json) SELECT FROM swipes WHERE NOT is_undone(decision);

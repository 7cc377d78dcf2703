-- name: admit_swipes
SELECT * FROM admit_swipes(%s::bigint[], %s::bigint[]);

-- name: admit_undo
SELECT * FROM admit_undo(%s, %s);

-- name: showable_likers
SELECT showable_likers(%(viewer)s, %(ids)s::bigint[], %(only_counted)s) AS ids;

-- name: likers_cards
SELECT {card_columns}
FROM unnest(%(ids)s::bigint[]) WITH ORDINALITY liker (id, place), profiles v,
    LATERAL (SELECT * FROM profiles WHERE id = liker.id OFFSET 0) c
WHERE v.id = %(viewer)s AND v.visible  -- whoever hides sees nobody
ORDER BY liker.place;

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

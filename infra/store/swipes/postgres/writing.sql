-- name: insert
SELECT * FROM insert_swipes(
    %s, %s::bigint[], %s::bigint[], %s::smallint[], %s::bigint[], %s::smallint[],
    %s::integer[], %s::smallint[], %s::smallint[], %s::smallint[], %s::real[], %s::real[]);

-- name: lock
-- For each pair: whether it is liked back, and its row if it has one, locked.
SELECT p.swiper, p.target,
    (SELECT is_like(decision) FROM swipes WHERE (swiper, target) = (p.target, p.swiper)), s.*
FROM (SELECT * FROM unnest(%s::bigint[], %s::bigint[]) p (swiper, target) ORDER BY 1, 2) p
LEFT JOIN LATERAL (
    SELECT decision, swiped_at, client_time, replaced_time, revision, imported, distance_km
    FROM swipes WHERE (swiper, target) = (p.swiper, p.target) FOR NO KEY UPDATE) s ON true;

-- name: count_like
SELECT count_given(ARRAY[%s::bigint], ARRAY[%s::smallint], %s);

-- name: store
-- Readers of changes see the row again only if its decision is new.
INSERT INTO swipes AS s (
    swiper, target, decision, swiped_at, client_time, replaced_time, revision, imported,
    distance_km, model_version, arm, position, source, like_chance, like_back_chance)
SELECT %(swiper)s, %(target)s, %(decision)s, %(swiped_at)s, %(client_time)s, %(replaced_time)s,
    %(revision)s, %(imported)s, %(distance_km)s, o[1], o[2], o[3], o[4], o[5], o[6]
FROM (SELECT %(origin)s::float8[]) given (o)
ON CONFLICT (swiper, target) DO UPDATE SET
    (decision, swiped_at, client_time, replaced_time, revision, imported, distance_km) = (
        excluded.decision, excluded.swiped_at, excluded.client_time, excluded.replaced_time,
        excluded.revision, excluded.imported, excluded.distance_km),
    xid = CASE WHEN s.revision = excluded.revision THEN s.xid ELSE excluded.xid END,
    answered = s.answered AND s.revision = excluded.revision,
    (model_version, arm, position, source, like_chance, like_back_chance) = (
        SELECT excluded.model_version, excluded.arm, excluded.position, excluded.source,
            excluded.like_chance, excluded.like_back_chance WHERE %(is_swipe)s
        UNION ALL
        SELECT s.model_version, s.arm, s.position, s.source, s.like_chance, s.like_back_chance
        WHERE NOT %(is_swipe)s);

-- name: mark_unanswered
-- The likes whose answers were undone wait again. See `mark_answered` for why none is missed.
UPDATE swipes SET answered = false
FROM unnest(%s::bigint[], %s::bigint[]) undone (who, whom)
WHERE (swiper, target) = (whom, who) AND answered;

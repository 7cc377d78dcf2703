-- Names in braces are filled in by serving.decks.sql.

-- name: gate
-- The first `limit` of `ids` that the viewer may see, as cards, beside the viewer's own state.
-- With no such card, one row whose `place` is null.
WITH v AS MATERIALIZED ({viewer}),
state AS MATERIALIZED (
    SELECT
        v.version, v.visible, v.cell, v.max_distance_km,
        v.last_active_at < now() - interval '1 hour' AS was_away,
        date_part('epoch', now()) AS now,
        EXISTS (
            SELECT FROM swipes WHERE target = v.id AND decision >= 2 AND swiped_at > since
        ) OR EXISTS (
            SELECT FROM swipes WHERE swiper = v.id AND decision = 0 AND swiped_at > since
        ) AS has_news
    FROM v, (SELECT to_timestamp(%(since)s) AS since OFFSET 0) given
)
SELECT * FROM state LEFT JOIN (
    SELECT deck.place, card.*
    FROM unnest((SELECT %(ids)s::bigint[])) WITH ORDINALITY deck (id, place),
    LATERAL (
        SELECT {card} FROM v, LATERAL (
            SELECT * FROM profiles c WHERE c.id = deck.id AND {eligible} OFFSET 0) c
    ) card
    ORDER BY deck.place LIMIT (SELECT %(limit)s::int)
) cards ON true
ORDER BY place

-- name: touch
UPDATE profiles SET last_active_at = now()
WHERE id = %(viewer)s AND status = 'active' AND last_active_at < now() - interval '1 hour'

-- name: allowed
-- A subquery: `listed.id` if the viewer may see them.
SELECT c.id, c.created_at FROM profiles c WHERE c.id = listed.id AND {eligible} OFFSET 0

-- name: open
-- Which of `ids` the viewer may still see.
WITH v AS MATERIALIZED ({viewer})
SELECT c.id FROM v, unnest((SELECT %(ids)s::bigint[])) listed (id), LATERAL ({allowed}) c

-- name: likes
-- A subquery: the newest unanswered super likes of the viewer, and likes after `v.since`. It looks
-- `v.depth` likes back, since a popular person may have answered tens of thousands.
(SELECT * FROM (
    SELECT swiper AS id, decision, swiped_at FROM swipes
    WHERE target = v.id AND decision = 3 ORDER BY swiped_at DESC LIMIT v.depth
) c WHERE {swiped} LIMIT 100)
UNION ALL
(SELECT * FROM (
    SELECT swiper AS id, decision, swiped_at FROM swipes
    WHERE target = v.id AND decision >= 2 AND swiped_at > since
    ORDER BY swiped_at DESC LIMIT v.depth
) c WHERE decision = 2 AND {swiped} LIMIT 300)

-- name: arrivals
-- Who has a new claim on the viewer's deck since `since`, and since when. Of those whose listing
-- changed, only the nearest and newest `limit` are examined: a `crowd` row says there were more.
WITH v AS MATERIALIZED (SELECT *, to_timestamp(%(since)s) AS since, 300 AS depth FROM ({viewer}) v),
changed AS MATERIALIZED (
    SELECT c.* FROM unnest((SELECT %(areas)s::bigint[])) near (area), LATERAL (
        SELECT * FROM candidates
        WHERE area = near.area AND listed_at > '-infinity' AND listed_at > (SELECT to_timestamp(%(listed_since)s))
        ORDER BY listed_at DESC OFFSET 0) c
    LIMIT (SELECT %(limit)s::int)
)
SELECT
    c.id, date_part('epoch', listed.at) AS at,
    CASE WHEN kind = 'changed' AND c.created_at > now() - %(new_for)s THEN 'newcomer' ELSE kind END
        AS kind
FROM v, LATERAL (
    SELECT id, CASE decision WHEN 3 THEN 'super' ELSE 'like' END, swiped_at FROM ({likes}) likes
    UNION ALL
    (SELECT target, 'undone', swiped_at FROM swipes
     WHERE swiper = v.id AND decision = 0 AND swiped_at > since ORDER BY swiped_at DESC LIMIT 100)
    UNION ALL
    SELECT person, 'boosted', expires_at FROM boosts
    WHERE area = ANY (%(areas)s::bigint[]) AND expires_at > now()
    UNION ALL
    SELECT id, 'changed', listed_at FROM changed c WHERE {gender} AND {age} AND {distance}
    UNION ALL
    SELECT blocked, 'unblocked', changed_at FROM blocks
    WHERE blocker = v.id AND NOT active AND changed_at > since
    UNION ALL
    SELECT blocker, 'unblocked', changed_at FROM blocks
    WHERE blocked = v.id AND NOT active AND changed_at > since
) listed (id, kind, at), LATERAL ({allowed}) c
UNION ALL
SELECT 0, 0, 'crowd' FROM changed HAVING count(*) = (SELECT %(limit)s::int)
ORDER BY at DESC, id

-- name: search_settings
-- For the length of a transaction. The search has one good plan, and stops early in it.
SELECT
    set_config('statement_timeout', '3s', true), set_config('jit', 'off', true),
    set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true)

-- name: suitable
-- A subquery: everyone whom the index cannot rule out, a range of ids at a time and within it
-- the nearest areas first. Nothing is sorted, so a LIMIT above it ends the scan.
WITH listed_groups AS MATERIALIZED (
    SELECT near.area, sought.gender
    FROM unnest((SELECT %(areas)s::bigint[])) near (area),
        unnest(ARRAY[1, 2, 4]::smallint[]) sought (gender),
        LATERAL (
            SELECT FROM candidates WHERE area = near.area AND gender = sought.gender LIMIT 1) anyone
    WHERE sought.gender & v.interested_in <> 0
)
SELECT c.id
FROM unnest((SELECT %(lows)s::bigint[]), (SELECT %(highs)s::bigint[])) ids (low, high),
LATERAL (
    SELECT c.id FROM listed_groups s, LATERAL (
        SELECT c.id FROM candidates c
        WHERE c.area = s.area AND c.gender = s.gender AND c.id BETWEEN ids.low AND ids.high
            AND {age} AND {gender} AND {distance}
            AND c.interest_bits & v.required_bits = v.required_bits
        OFFSET 0) c
    OFFSET 0) c

-- name: search
-- Up to `limit` people whom the viewer may see, other than `kept`. The swiped are first dropped
-- by a hash table, read from indexes alone: someone who has swiped all 100,000 suitable people
-- would otherwise cost as many look-ups.
WITH v AS MATERIALIZED ({viewer})
SELECT c.id FROM v, LATERAL (
    SELECT c.id FROM ({suitable}) c
    WHERE c.id <> ALL (%(kept)s::bigint[]) AND (
        c.id NOT IN (SELECT target FROM swipes WHERE swiper = (SELECT id FROM v))
        OR c.id IN (SELECT target FROM swipes WHERE swiper = (SELECT id FROM v) AND decision = 0))
    OFFSET 0
) listed, LATERAL ({allowed}) c
LIMIT (SELECT %(limit)s::int)

-- name: admirers
-- Who lately liked the viewer and may be shown to them.
WITH v AS MATERIALIZED (
    SELECT *, '-infinity'::timestamptz AS since, 10000 AS depth FROM ({viewer}) v)
SELECT c.id FROM v, LATERAL ({likes}) listed, LATERAL ({allowed}) c

-- name: people
-- The columns of features.people.People, for those of `ids` who are visible.
SELECT {profile_columns}, f.behaviour, coalesce(f.demand, 'NaN') AS demand,
    coalesce((SELECT max(factor) FROM boosts WHERE person = p.id AND expires_at > now()), 1) AS boost
FROM unnest((SELECT %(ids)s::bigint[])) listed (id)
JOIN profiles p USING (id)
LEFT JOIN person_features f USING (id)
WHERE p.visible

-- name: loosened_profiles
-- A subquery: `profiles` with wider preferences, as far as the parameters say.
(SELECT
    id, visible, gender, interested_in, birth_date, interests, x, y, z,
    %(radius)s::smallint AS max_distance_km,
    CASE WHEN %(anyone)s THEN 0 ELSE age_min END AS age_min,
    CASE WHEN %(anyone)s THEN 200 ELSE age_max END AS age_max,
    CASE WHEN %(anyone)s THEN ARRAY[]::text[] ELSE required_interests END AS required_interests,
    CASE WHEN %(anyone)s THEN '' ELSE required_codes END AS required_codes
FROM profiles) profiles

-- name: has_swiped_nearby
-- Whether anyone whom the viewer swiped would otherwise be in their deck.
WITH v AS MATERIALIZED ({viewer})
SELECT FROM v, LATERAL ({suitable}) c WHERE NOT ({swiped}) LIMIT 1

-- name: verdicts
-- Each rule's answer for one pair.
WITH v AS MATERIALIZED ({viewer})
SELECT {verdicts}, km_between(v.x, v.y, v.z, c.x, c.y, c.z) AS km,
    EXISTS (SELECT FROM swipes WHERE swiper = c.id AND target = v.id AND decision >= 2) AS admires
FROM v, profiles c WHERE c.id = %(candidate)s

-- name: by_subject
SELECT *, age_today(birth_date) AS age
FROM profiles WHERE subject = %(subject)s

-- Names in braces are filled in by serving.decks.sql.
--
-- Each statement has one good plan. A parameter in a subquery hides its value, so that the plan is
-- made once, and OFFSET 0 keeps a subquery a look-up for each row. test_buffers.py checks them.

-- name: gate
-- The first `limit` of `ids` that the viewer may see, as cards, beside the viewer's own state.
-- With no such card, one row whose `place` is null.
WITH v AS MATERIALIZED ({viewer_with_ids})
SELECT
    v.version, v.visible, v.cell, v.max_distance_km, (SELECT plan_of(%(viewer)s)) AS plan,
    v.last_active_at < now() - interval '1 hour' AS was_away,
    date_part('epoch', now()) AS now,
    cards.*
FROM v LEFT JOIN LATERAL (
    SELECT deck.place, {card}
    FROM unnest(v.ids) WITH ORDINALITY deck (id, place),
        LATERAL (SELECT * FROM profiles c WHERE c.id = deck.id AND {eligible} OFFSET 0) c
    ORDER BY deck.place LIMIT (SELECT %(limit)s::int)
) cards ON true
ORDER BY place

-- name: touch
UPDATE profiles SET last_active_at = now()
WHERE id = %(viewer)s AND status = 'active' AND last_active_at < now() - interval '1 hour'

-- name: allowed
-- Those of `ids` whom the viewer may see.
WITH v AS MATERIALIZED ({viewer_with_ids})
SELECT c.id, date_part('epoch', c.created_at) AS created_at, is_active(c.last_active_at)
FROM v, LATERAL (SELECT * FROM profiles c WHERE c.id = ANY (v.ids) AND {eligible} OFFSET 0) c

-- name: any_allowed
{allowed} LIMIT 1

-- name: any_suitable
-- Whether the viewer could see any of `ids`, if they had matched nobody.
WITH v AS MATERIALIZED ({viewer_with_ids})
SELECT FROM v, LATERAL (SELECT FROM profiles c WHERE c.id = ANY (v.ids) AND {suitable} LIMIT 1) c

-- name: people
-- The columns of features.people.People, packed into one row: for those of `ids` whom the viewer
-- may see, and for the visible among them who are also in `whoever`.
WITH v AS MATERIALIZED (
    SELECT *, (SELECT %(whoever)s::bigint[]) AS whoever,
        ARRAY(SELECT person FROM boosts WHERE person = ANY (ids) AND expires_at > now()) AS boosted
    FROM ({viewer_with_ids}) v)
SELECT {packed_columns} FROM (
    SELECT {profile_columns}, f.behaviour, coalesce(f.demand, 'NaN') AS demand,
        CASE WHEN p.id <> ALL (v.boosted) THEN 1 ELSE (
            SELECT max(factor) FROM boosts WHERE person = p.id AND expires_at > now()) END AS boost
    FROM v, LATERAL (
        SELECT * FROM profiles c
        WHERE c.id = ANY (v.ids) AND ({eligible} OR c.id = ANY (v.whoever) AND c.visible)
        OFFSET 0) p
    LEFT JOIN LATERAL (SELECT * FROM person_features WHERE id = p.id OFFSET 0) f ON true
) people

-- name: search
-- Up to `limit` people whom the index cannot rule out: the active first, a range of ids at a time,
-- and within it the nearest areas first. Nothing is sorted, so the LIMIT ends the scan.
WITH v AS MATERIALIZED ({viewer})
SELECT array_send(ARRAY(
    SELECT c.id FROM v, unnest(ARRAY[true, false]) wanted (active), LATERAL (
        WITH inhabited AS MATERIALIZED (
            SELECT near.area, sought.gender
            FROM unnest((SELECT %(areas)s::bigint[])) near (area),
                unnest(ARRAY[1, 2, 4]::smallint[]) sought (gender),
                LATERAL (
                    SELECT FROM candidates c
                    WHERE (c.area, c.gender, c.active) = (near.area, sought.gender, wanted.active)
                        AND sought.gender & v.interested_in <> 0
                    ORDER BY c.id LIMIT 1) anyone
        )
        SELECT c.id
        FROM unnest((SELECT %(lows)s::bigint[]), (SELECT %(highs)s::bigint[])) ids (low, high),
        LATERAL (
            SELECT c.id FROM inhabited i, LATERAL (
                SELECT c.id FROM candidates c
                WHERE (c.area, c.gender, c.active) = (i.area, i.gender, wanted.active)
                    AND c.id BETWEEN ids.low AND ids.high
                    -- The rules, as far as the index can apply them. A quick form may let through
                    -- some whom its rule stops, but must stop nobody whom its rule lets through.
                    AND {age} AND {gender} AND {distance}
                    AND c.interest_bits & v.required_bits = v.required_bits
                    AND may_pass(c.trait_bits, v.wanted_bits, v.wanted_lanes)
                    AND may_pass(v.trait_bits, c.wanted_bits, c.wanted_lanes)
                OFFSET 0) c
            OFFSET 0) c
        OFFSET 0) c
    LIMIT (SELECT %(limit)s::int)
)) AS ids

-- name: arrivals
-- Who may have a new claim on the viewer's deck, and since when. Of those whose listing changed,
-- only the nearest and newest `limit` are examined: a `crowd` row says that there were more.
WITH v AS MATERIALIZED (SELECT *, to_timestamp(%(since)s) AS since FROM ({viewer}) v),
changed AS MATERIALIZED (
    SELECT c.* FROM unnest((SELECT %(areas)s::bigint[])) near (area), LATERAL (
        SELECT * FROM candidates
        WHERE area = near.area
            AND listed_at > '-infinity' AND listed_at > (SELECT to_timestamp(%(listed_since)s))
        ORDER BY listed_at DESC OFFSET 0) c
    LIMIT (SELECT %(limit)s::int)
)
SELECT claim.id, date_part('epoch', claim.at) AS at, claim.kind FROM v, LATERAL (
    SELECT person, expires_at, 'boosted' FROM boosts
    WHERE area = ANY ((SELECT %(areas)s::bigint[])::bigint[]) AND expires_at > now()
    UNION ALL
    SELECT id, listed_at, 'changed' FROM changed c
    WHERE c.id <> v.id AND {gender} AND {age} AND {distance}
    UNION ALL
    SELECT blocked, changed_at, 'unblocked' FROM blocks
    WHERE blocker = v.id AND NOT active AND changed_at > since
    UNION ALL
    SELECT blocker, changed_at, 'unblocked' FROM blocks
    WHERE blocked = v.id AND NOT active AND changed_at > since
) claim (id, at, kind)
UNION ALL
SELECT 0, 0, 'crowd' FROM changed HAVING count(*) = (SELECT %(limit)s::int)

-- name: loosened_profiles
-- A subquery: `profiles` with wider preferences, as far as the parameters say.
(SELECT
    id, visible, gender, interested_in, birth_date, interests, x, y, z, traits, trait_bits,
    %(radius)s::smallint AS max_distance_km,
    CASE WHEN %(anyone)s THEN 0 ELSE age_min END AS age_min,
    CASE WHEN %(anyone)s THEN 200 ELSE age_max END AS age_max,
    CASE WHEN %(anyone)s THEN ARRAY[]::text[] ELSE required_interests END AS required_interests,
    CASE WHEN %(anyone)s THEN '' ELSE required_codes END AS required_codes,
    CASE WHEN %(anyone)s THEN ARRAY[]::int8multirange[] ELSE wanted END AS wanted,
    CASE WHEN %(anyone)s THEN 0::smallint ELSE wanted_lanes END AS wanted_lanes, wanted_bits
FROM profiles) profiles

-- name: verdicts
-- Each rule's answer for the one person in `ids`.
WITH v AS MATERIALIZED ({viewer_with_ids})
SELECT {verdicts}, km_between(v.x, v.y, v.z, c.x, c.y, c.z) AS km
FROM v, profiles c WHERE c.id = v.ids[1]

-- name: by_subject
SELECT *, age_today(birth_date) AS age,
    attributes - unfiltered AS filterable, filters - unfiltered AS active_filters
FROM profiles, (SELECT ARRAY(SELECT name FROM attributes WHERE NOT filter) AS unfiltered) names
WHERE subject = %(subject)s

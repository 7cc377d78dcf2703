-- Whether the viewer `v` may be shown the candidate `c`, a rule at a time. The gate, live builds,
-- empty-deck reasons and `explain` apply them all, and ask the swipe store who has been swiped.
-- The rules from `gender` to `attributes` are the twin of features.eligibility.
--
-- A new two-way rule needs an entry here and one in features.eligibility.FILTERS. If it can rule
-- out most people, also give `search` in queries.sql a quick form of it.

-- name: viewer
-- The row that every statement calls `v`. It takes in the parameters, so that all viewers
-- share one plan.
SELECT *,
    age_on(%(today)s::date, birth_date)::smallint AS age,
    (%(today)s::date - make_interval(years => age_min))::date AS born_by,
    (%(today)s::date - make_interval(years => age_max + 1))::date AS born_after,
    interest_bits(required_codes) AS required_bits
FROM {profiles} WHERE id = %(viewer)s

-- name: viewer_with_ids
-- The same, for a statement that applies every rule to `ids`. It looks up those ids alone,
-- however many people the viewer has blocked or matched.
SELECT v.*, ids,
    ARRAY(SELECT other FROM separated WHERE person = v.id AND other = ANY (ids)) AS blocked_ids,
    ARRAY(
        SELECT high FROM pairs WHERE low = v.id AND high = ANY (ids) AND state <> 'none'
        UNION ALL
        SELECT low FROM pairs WHERE high = v.id AND low = ANY (ids) AND state <> 'none'
    ) AS matched_ids
FROM ({viewer}) v, (SELECT (SELECT %(ids)s::bigint[]) AS ids OFFSET 0) given

-- name: visible
c.id <> v.id AND c.visible AND v.visible

-- name: gender
c.gender & v.interested_in <> 0 AND v.gender & c.interested_in <> 0

-- name: age
c.birth_date > v.born_after AND c.birth_date <= v.born_by
AND c.age_min <= v.age AND c.age_max >= v.age

-- name: distance
v.x * c.x + v.y * c.y + v.z * c.z
    >= cos(least(v.max_distance_km, c.max_distance_km)::float8 / 6371.0088::float8)

-- name: interests
c.interests @> v.required_interests AND v.interests @> c.required_interests

-- name: attributes
c.traits && ALL (v.wanted) AND v.traits && ALL (c.wanted)

-- name: blocked
c.id <> ALL (v.blocked_ids)

-- name: matched
-- An imported match may have no swipes.
c.id <> ALL (v.matched_ids)

-- Whether the viewer `v` may be shown the candidate `c`, a rule at a time. The rules from
-- `gender` to `interests` are the twin of features.eligibility.
--
-- OFFSET 0 keeps a subquery a look-up per candidate. As a join it might read all of a
-- viewer's swipes, and some have 50,000.

-- name: viewer
-- The row that every statement calls `v`. It takes in the parameters, so that all viewers
-- share one plan.
SELECT *,
    age_on(%(today)s::date, birth_date)::smallint AS age,
    (%(today)s::date - make_interval(years => age_min))::date AS born_by,
    (%(today)s::date - make_interval(years => age_max + 1))::date AS born_after,
    interest_bits(required_codes) AS required_bits
FROM {profiles} WHERE id = %(viewer)s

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

-- name: blocked
NOT EXISTS (SELECT FROM separated WHERE person = v.id AND other = c.id OFFSET 0)

-- name: swiped
NOT EXISTS (SELECT FROM swipes WHERE swiper = v.id AND target = c.id AND decision > 0 OFFSET 0)

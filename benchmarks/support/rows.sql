-- name: add_people
INSERT INTO profiles (
    subject, name, birth_date, gender, interested_in, age_min, age_max, max_distance_km,
    cell, area, lat, lon)
SELECT 'benchmark-' || n, 'Person ' || n, date '1985-01-01' + mod(n, 7000), 1 + mod(n, 2), 7,
    18, 99, 50, %(cell)s, %(area)s, %(lat)s, %(lon)s
FROM generate_series(1, %(count)s::integer) n
ON CONFLICT (subject) DO NOTHING;

-- name: people
SELECT id, subject
FROM generate_series(1, %(count)s::integer) n JOIN profiles ON subject = 'benchmark-' || n
ORDER BY n;

-- name: add_swipes
-- Everyone stands in a circle and swipes on those who come next, so no two swipe on each other.
WITH circle AS MATERIALIZED (
    SELECT id, n - 1 AS n, count(*) OVER () AS size
    FROM unnest(%(ids)s::bigint[]) WITH ORDINALITY people (id, n))
INSERT INTO swipes (swiper, target, decision, swiped_at, imported)
SELECT swiper.id, target.id, CASE WHEN random() < 0.45 THEN %(like)s ELSE %(pass)s END,
    now() - random() * interval '28 days', %(imported)s
FROM circle swiper
CROSS JOIN generate_series(1, %(each)s::integer) step
JOIN circle target ON target.n = mod(swiper.n + step, swiper.size)
ORDER BY 1, 2;

-- name: secondary_indexes
SELECT indexrelid::regclass::text, pg_get_indexdef(indexrelid)
FROM pg_index WHERE indrelid = %(table)s::regclass AND NOT indisunique;

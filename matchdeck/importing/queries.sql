-- name: stage_profiles
CREATE TEMPORARY TABLE new_profiles (
    subject text, name text, birth_date date, gender smallint, bio text, interests text,
    interested_in smallint, age_min smallint, age_max smallint, max_distance_km smallint,
    cell bigint, area bigint, lat float8, lon float8,
    created_at timestamptz, last_active_at timestamptz
) ON COMMIT DROP;

-- name: copy_profiles
-- A null is a column that the file lacks, or a time that it leaves empty.
COPY new_profiles FROM STDIN (FORMAT csv, HEADER match);

-- name: drop_departed
-- An old file must not bring back someone who was erased or banned since.
DELETE FROM new_profiles n
WHERE EXISTS (SELECT FROM sanctions WHERE subject_hash = subject_hash(n.subject))
    OR EXISTS (
        SELECT FROM erased_subjects WHERE subject_hash = sha256(convert_to(n.subject, 'UTF8')));

-- name: correct_profiles
-- Replace only what an import wrote and nobody has touched since. Rows are locked in id order,
-- as the match upsert locks them.
WITH corrected AS (
    SELECT p.id, n.name, n.birth_date, n.gender, n.interested_in, n.age_min, n.age_max,
        n.max_distance_km, n.cell, n.area, n.lat, n.lon, kept.*
    FROM new_profiles n JOIN profiles p USING (subject), LATERAL (
        SELECT coalesce(n.bio, p.bio) AS bio,
            coalesce(string_to_array(n.interests, '|'), p.interests) AS interests,
            coalesce(n.created_at, p.created_at) AS created_at,
            coalesce(n.last_active_at, p.last_active_at) AS last_active_at) kept
    WHERE p.revision = p.imported_revision
        AND (n.name, n.birth_date, n.gender, n.interested_in, n.age_min, n.age_max,
             n.max_distance_km, n.cell, kept.bio, kept.interests, kept.created_at,
             kept.last_active_at)
        <> (p.name, p.birth_date, p.gender, p.interested_in, p.age_min, p.age_max,
            p.max_distance_km, p.cell, p.bio, p.interests, p.created_at, p.last_active_at)
    ORDER BY p.id FOR NO KEY UPDATE OF p
)
UPDATE profiles p SET
    (name, birth_date, gender, interested_in, age_min, age_max, max_distance_km, cell, area,
     lat, lon, bio, interests, created_at, last_active_at, imported_revision)
    = (c.name, c.birth_date, c.gender, c.interested_in, c.age_min, c.age_max, c.max_distance_km,
       c.cell, c.area, c.lat, c.lon, c.bio, c.interests, c.created_at, c.last_active_at,
       p.revision + 1)
FROM corrected c WHERE p.id = c.id;

-- name: add_profiles
INSERT INTO profiles (
    subject, name, birth_date, gender, interested_in, age_min, age_max, max_distance_km,
    cell, area, lat, lon, bio, interests, created_at, last_active_at, imported_revision)
SELECT
    subject, name, birth_date, gender, interested_in, age_min, age_max, max_distance_km,
    cell, area, lat, lon, coalesce(bio, ''), coalesce(string_to_array(interests, '|'), '{}'),
    coalesce(created_at, last_active_at, now()), coalesce(last_active_at, now()), 1
FROM new_profiles
ON CONFLICT (subject) DO NOTHING;

-- name: find_people
-- An id for each subject, in order: 0 if they were erased, null if they are unknown. Someone who
-- erased their account and came back is a new person, to whom the old swipes do not belong.
SELECT array_agg(CASE WHEN e.subject_hash IS NOT NULL OR p.status = 'deleted' THEN 0 ELSE p.id END
                 ORDER BY named.place)
FROM unnest(%(subjects)s::text[]) WITH ORDINALITY AS named (subject, place)
LEFT JOIN profiles p USING (subject)
LEFT JOIN erased_subjects e ON e.subject_hash = sha256(convert_to(named.subject, 'UTF8'));

-- name: copy_swipes
COPY swipes (swiper, target, swiped_at, decision, imported) FROM STDIN (FORMAT binary);

-- name: stage_swipes
CREATE TEMPORARY TABLE new_swipes (
    swiper bigint, target bigint, swiped_at timestamptz, decision smallint, imported boolean
) ON COMMIT DROP;

-- name: copy_staged_swipes
COPY new_swipes FROM STDIN (FORMAT binary);

-- name: add_staged_swipes
-- Whatever is stored stands, the tombstone of an undo included.
INSERT INTO swipes (swiper, target, swiped_at, decision, imported)
SELECT * FROM new_swipes ORDER BY swiper, target
ON CONFLICT DO NOTHING;

-- name: erased_among
SELECT person FROM unnest(%(people)s::bigint[]) AS person
WHERE NOT EXISTS (SELECT FROM profiles WHERE id = person AND status <> 'deleted');

-- name: sweep_swipes
DELETE FROM swipes WHERE swiper = ANY(%(people)s) OR target = ANY(%(people)s);

-- name: mutual_likes
-- Those that an imported like of these people completes, and that were never a match.
SELECT DISTINCT least(a.swiper, a.target), greatest(a.swiper, a.target)
FROM swipes a JOIN swipes b ON (b.swiper, b.target) = (a.target, a.swiper)
WHERE a.swiper IN (SELECT unnest(%(people)s::bigint[]))
    AND a.imported AND a.decision >= 2 AND b.decision >= 2
    AND NOT EXISTS (
        SELECT FROM pairs
        WHERE (low, high) = (least(a.swiper, a.target), greatest(a.swiper, a.target))
            AND state <> 'none')
ORDER BY 1, 2;

-- name: match
SELECT count(make_match(low, high, (
    SELECT max(swiped_at) FROM swipes WHERE (swiper, target) IN ((low, high), (high, low))
    HAVING bool_and(imported))))
FROM lock_pairs(%(lows)s::bigint[], %(highs)s::bigint[]);

-- name: is_demo
SELECT FROM demo;

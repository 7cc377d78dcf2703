-- name: is_synthetic
-- A condition on the profile `p`. The demo row is only ever written while there are no profiles.
p.imported_revision IS NOT NULL
AND substring(p.subject FROM '^demo-(0|[1-9]\d{0,8})$')::int < (SELECT people FROM demo)

-- name: claim
INSERT INTO demo (people) SELECT %(people)s WHERE NOT EXISTS (SELECT FROM profiles)
ON CONFLICT DO NOTHING;

-- name: read
-- No row if the installation began with real people, or has had some imported since.
SELECT people, generated_at, loaded FROM demo
WHERE NOT EXISTS (
    SELECT FROM profiles p
    WHERE imported_revision IS NOT NULL AND status <> 'deleted' AND ({is_synthetic}) IS NOT TRUE);

-- name: mark_loaded
UPDATE demo SET loaded = true;

-- name: has_fresh_decks
SELECT FROM job_runs
WHERE job = 'load' AND state = 'succeeded' AND finished_at > now() - interval '1 hour';

-- name: cast
-- People worth playing: of each gender, those who have both matches and likes to answer.
SELECT id, subject, name, age, gender, interested_in FROM (
    SELECT p.*, age_today(birth_date) AS age,
        row_number() OVER (PARTITION BY gender ORDER BY sqrt(waiting) * (1 + least(matches, 6)) DESC, id)
            AS place
    FROM (SELECT * FROM profiles p WHERE visible AND {is_synthetic} ORDER BY id LIMIT 1000) p,
    LATERAL (
        SELECT count(*) AS waiting FROM swipes theirs
        WHERE target = p.id AND decision >= 2 AND NOT EXISTS (
            SELECT FROM swipes WHERE (swiper, target) = (p.id, theirs.swiper) AND decision > 0)
    ) likes,
    LATERAL (SELECT count(other) AS matches FROM inbox WHERE person = p.id) matched
) ranked
ORDER BY place * CASE gender WHEN 4 THEN 3 ELSE 1 END, gender LIMIT 12;

-- name: person
SELECT subject, gender FROM profiles p
WHERE id = %(person)s AND status = 'active' AND {is_synthetic};

-- name: tiles
SELECT tile, viewers, candidates FROM tiles ORDER BY tile;

-- name: areas
-- Each area that has viewers, with the tiles that serve it and the people who live there.
SELECT area, array_agg(tile ORDER BY tile) AS tiles, coalesce(any_value(people), 0) AS people
FROM (SELECT tile, unnest(areas) AS area FROM tiles) served
LEFT JOIN (SELECT area, count(*) AS people FROM profiles WHERE visible GROUP BY area) p USING (area)
GROUP BY area ORDER BY people;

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

-- name: most_matched
-- Of each gender, in a sample.
SELECT id, subject, name, age, gender, interested_in, matches, plan_of(id) IS NULL AS is_free FROM (
    SELECT p.*, age_today(birth_date) AS age, matches,
        row_number() OVER (PARTITION BY gender ORDER BY least(matches, 6) DESC, id) AS place
    FROM (SELECT * FROM profiles p WHERE visible AND {is_synthetic} ORDER BY id LIMIT 1000) p,
    LATERAL (SELECT count(other) AS matches FROM inbox WHERE person = p.id) matched
) ranked
WHERE place <= 30;

-- name: person
SELECT subject, gender FROM profiles p
WHERE id = %(person)s AND status = 'active' AND {is_synthetic};

-- name: tiles
SELECT tile, viewers, candidates FROM tiles ORDER BY tile;

-- name: areas
-- Each area that has viewers, with the tiles that serve it and the people who live there.
SELECT area, array_agg(tile ORDER BY tile) AS tiles, coalesce(max(people), 0) AS people
FROM (SELECT tile, unnest(areas) AS area FROM tiles) served
LEFT JOIN (SELECT area, count(*) AS people FROM profiles WHERE visible GROUP BY area) p USING (area)
GROUP BY area ORDER BY people;

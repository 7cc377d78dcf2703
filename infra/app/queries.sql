-- name: in_force
SELECT declared FROM app_file

-- name: lock
-- Waits for each write that is encoding a profile by the rows as they were.
SET LOCAL lock_timeout = '30s'; LOCK TABLE attributes

-- name: remember_file
UPDATE app_file SET declared = %(declared)s, adopted_at = now()

-- name: retire_others
UPDATE attributes SET filter = false, is_switched = true WHERE filter AND name <> ALL (%(names)s)

-- name: remember_attribute
INSERT INTO attributes AS a (name, code, type, set_by, shown_to, filter, low, high)
VALUES (
    %(name)s, %(code)s, %(type)s, %(set_by)s, %(shown_to)s, %(filter)s,
    trait(%(code)s::bigint, to_jsonb(%(low)s::float8)), trait(%(code)s::bigint, to_jsonb(%(high)s::float8)))
ON CONFLICT (name) DO UPDATE SET
    (type, set_by, shown_to, filter)
        = (excluded.type, excluded.set_by, excluded.shown_to, excluded.filter),
    (low, high) = (coalesce(a.low, excluded.low), coalesce(a.high, excluded.high)),
    is_switched = a.is_switched OR a.filter <> excluded.filter

-- name: assign_lanes
UPDATE attributes SET lane = (taken + place) % 8
FROM (SELECT count(lane) AS taken FROM attributes) before,
    (SELECT name, row_number() OVER (ORDER BY name) - 1 AS place
     FROM attributes WHERE filter AND lane IS NULL) new
WHERE attributes.name = new.name

-- name: attribute_names
SELECT name FROM attributes

-- name: attribute
SELECT type, set_by, shown_to FROM attributes WHERE name = %(name)s

-- name: uses
SELECT FROM profiles WHERE attributes ? %(name)s OR filters ? %(name)s
UNION ALL
SELECT FROM held_content WHERE waiting AND field = 'attributes.' || %(name)s
LIMIT 1

-- name: below
SELECT FROM profiles WHERE attributes -> %(name)s < to_jsonb(%(least)s::float8) LIMIT 1

-- name: above
SELECT FROM profiles WHERE attributes -> %(name)s > to_jsonb(%(most)s::float8) LIMIT 1

-- name: longer
SELECT FROM profiles WHERE char_length(attributes ->> %(name)s) > %(most)s LIMIT 1

-- name: in_another_group
SELECT FROM profiles WHERE gender_label = %(label)s AND gender <> %(gender)s LIMIT 1

-- name: switched
SELECT name, filter FROM attributes WHERE is_switched

-- name: encode_again
-- Returns the last id of the batch. A file may still correct someone whom it brought.
WITH batch AS (SELECT id FROM profiles WHERE id > %(after)s ORDER BY id LIMIT %(limit)s),
encoded AS (
    UPDATE profiles SET
        filters = filters,
        imported_revision = imported_revision + (imported_revision = revision)::int
    WHERE id IN (
        SELECT id FROM profiles WHERE id IN (TABLE batch) AND (attributes || filters) ? %(name)s
        ORDER BY id FOR NO KEY UPDATE)
)
SELECT max(id) FROM batch

-- name: applied
UPDATE attributes SET is_switched = false WHERE name = %(name)s AND filter = %(filter)s

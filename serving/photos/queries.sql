-- name: begin_upload
-- No row comes back if the profile is full.
INSERT INTO loose_photos (photo_id, due_at)
SELECT %(photo_id)s, now() + interval '15 minutes' FROM profiles
WHERE id = %(person)s AND cardinality(photo_ids) < %(most)s
RETURNING photo_id;

-- name: attach
WITH attached AS (
    UPDATE profiles SET photo_ids = photo_ids || %(photo_id)s::text
    WHERE id = %(person)s AND status = 'active' AND cardinality(photo_ids) < %(most)s
    RETURNING id)
DELETE FROM loose_photos WHERE photo_id = %(photo_id)s AND EXISTS (SELECT FROM attached)
RETURNING photo_id;

-- name: detach
WITH detached AS (
    UPDATE profiles SET photo_ids = array_remove(photo_ids, %(photo_id)s)
    WHERE id = %(person)s AND %(photo_id)s = ANY(photo_ids)
    RETURNING id)
INSERT INTO loose_photos (photo_id) SELECT %(photo_id)s FROM detached
RETURNING photo_id;

-- name: reorder
UPDATE profiles SET photo_ids = %(photo_ids)s
WHERE id = %(person)s
    AND photo_ids <@ %(photo_ids)s AND cardinality(photo_ids) = cardinality(%(photo_ids)s::text[])
RETURNING id;

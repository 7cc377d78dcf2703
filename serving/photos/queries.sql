-- name: begin_upload
-- No row comes back if the profile is full.
INSERT INTO loose_photos (photo_id, due_at)
SELECT %(photo_id)s, now() + interval '15 minutes' FROM profiles p
WHERE id = %(person)s AND photo_count(p) < %(most)s
RETURNING photo_id;

-- name: attach
SELECT true AS done WHERE attach_photo(%(person)s, %(photo_id)s, %(held_for)s, %(most)s);

-- name: detach
SELECT true AS done WHERE detach_photo(%(person)s, %(photo_id)s);

-- name: reorder
UPDATE profiles SET photo_ids = %(photo_ids)s
WHERE id = %(person)s
    AND photo_ids <@ %(photo_ids)s AND cardinality(photo_ids) = cardinality(%(photo_ids)s::text[])
RETURNING id;

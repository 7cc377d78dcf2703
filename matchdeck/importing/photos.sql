-- name: begin_uploads
-- If the import dies, the worker deletes their files.
INSERT INTO loose_photos (photo_id, due_at)
SELECT unnest(%(photo_ids)s::text[]), now() + interval '1 day';

-- name: lock_albums
SELECT FROM profiles WHERE id = ANY(%(people)s) ORDER BY id FOR NO KEY UPDATE;

-- name: albums
SELECT id, photo_ids, (
    SELECT coalesce(json_agg(json_build_array(digest, photo_id, position)), '[]')
    FROM imported_photos WHERE person = p.id)
FROM profiles p WHERE id = ANY(%s) AND status <> 'deleted';

-- name: save_album
WITH given AS (
    SELECT * FROM json_to_recordset(%(imported)s) AS (digest text, photo_id text, position smallint)
), forgotten AS (
    DELETE FROM imported_photos
    WHERE person = %(person)s AND digest NOT IN (SELECT digest FROM given)
), remembered AS (
    INSERT INTO imported_photos SELECT %(person)s, * FROM given
    ON CONFLICT (person, digest) DO UPDATE SET position = excluded.position
), loosened AS (
    INSERT INTO loose_photos (photo_id)
    SELECT photo_id FROM profiles, unnest(photo_ids) photo_id
    WHERE id = %(person)s AND photo_id <> ALL(%(shown)s::text[])
), attached AS (
    DELETE FROM loose_photos WHERE photo_id = ANY(%(shown)s::text[]))
UPDATE profiles SET photo_ids = %(shown)s::text[] WHERE id = %(person)s;

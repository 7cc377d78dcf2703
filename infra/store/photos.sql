-- name: take_loose
-- A photo that a report holds is put off for good; the report's expiry makes it due again.
WITH held AS (
    UPDATE loose_photos l SET due_at = 'infinity'
    WHERE due_at <= now() AND EXISTS (SELECT FROM reports WHERE photo_ids @> ARRAY[l.photo_id]))
DELETE FROM loose_photos WHERE photo_id IN (
    SELECT photo_id FROM loose_photos l
    WHERE due_at <= now() AND NOT EXISTS (SELECT FROM reports WHERE photo_ids @> ARRAY[l.photo_id])
    LIMIT 100 FOR UPDATE SKIP LOCKED)
RETURNING photo_id;

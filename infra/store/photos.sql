-- name: take_loose
-- A photo that is evidence is put off for good; the end of its retention makes it due again.
WITH held AS (
    UPDATE loose_photos l SET due_at = 'infinity'
    WHERE due_at <= now() AND is_evidence(l.photo_id))
DELETE FROM loose_photos WHERE photo_id IN (
    SELECT photo_id FROM loose_photos l
    WHERE due_at <= now() AND NOT is_evidence(l.photo_id)
    LIMIT 100 FOR UPDATE SKIP LOCKED)
RETURNING photo_id;

-- name: mark
-- Mark the dormant among the next people by id, and give the last id. The hour's grace is for
-- someone who is coming back at this moment, just before the trigger would take note.
WITH page AS MATERIALIZED (
    SELECT id, area, gender, last_active_at FROM profiles
    WHERE id > %(after)s ORDER BY id LIMIT %(limit)s
), marked AS (
    UPDATE candidates SET active = false WHERE ctid = ANY (ARRAY(
        SELECT listing.ctid FROM page p, LATERAL (
            SELECT ctid FROM candidates
            WHERE (area, gender, active, id) = (p.area, p.gender, true, p.id)
            FOR UPDATE SKIP LOCKED) listing
        WHERE NOT is_active(p.last_active_at + interval '1 hour')))
)
SELECT max(id) FROM page

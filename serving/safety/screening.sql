-- name: texts
-- What a subject shows, what of theirs is waiting, and the latest that moderators have removed.
SELECT coalesce(CASE WHEN p.id IS NOT NULL THEN shown(p) END, '{}') AS shown,
    (SELECT coalesce(jsonb_object_agg(field, value), '{}') FROM held_content
     WHERE person = p.id AND waiting) AS waiting,
    ARRAY(SELECT value FROM held_content WHERE person = p.id AND NOT waiting
          ORDER BY held_at DESC LIMIT 20) AS removed
FROM (SELECT) once LEFT JOIN profiles p ON p.subject = %(subject)s;

-- name: withdraw
-- A new text takes a new id, so that a moderator cannot release one that they have not read.
DELETE FROM held_content
WHERE person = %(person)s AND waiting AND field <> ALL (%(kept)s::text[] || 'photo'::text);

-- name: hold
INSERT INTO held_content (person, field, value, reason)
VALUES (%(person)s, %(field)s, %(value)s, %(why)s);

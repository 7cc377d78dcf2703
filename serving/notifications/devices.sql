-- name: register
-- The token is this person's from now on, and in use again. Their oldest ones make room.
WITH surplus AS (
    DELETE FROM devices WHERE token IN (
        SELECT token FROM devices WHERE person = %(person)s AND token <> %(token)s
        ORDER BY registered_at DESC OFFSET %(most)s - 1)
)
INSERT INTO devices (token, person, platform, environment)
SELECT %(token)s, id, %(platform)s, %(environment)s FROM profiles
WHERE id = %(person)s AND status = 'active' FOR SHARE  -- or it could land after their erasure
ON CONFLICT (token) DO UPDATE SET
    person = excluded.person, platform = excluded.platform, environment = excluded.environment,
    registered_at = now(), retired_for = NULL;

-- name: unregister
DELETE FROM devices
WHERE person = %(person)s
    AND token = CASE WHEN platform = 'apns' THEN lower(%(token)s) ELSE %(token)s END;

-- name: read
SELECT muted FROM push_choices WHERE person = %(person)s;

-- name: write
INSERT INTO push_choices (person, muted)
SELECT id, %(muted)s::text[] FROM profiles
WHERE id = %(person)s AND status = 'active' FOR SHARE  -- or it could land after their erasure
ON CONFLICT (person) DO UPDATE SET muted = excluded.muted;

-- name: present
-- Someone who left since the ingest must get no new key.
SELECT id FROM profiles WHERE id = ANY(%(id)b::bigint[]) AND visible;

-- name: present
-- Someone who left since the ingest must get no new key.
SELECT id FROM profiles WHERE id = ANY(%(id)b::bigint[]) AND visible;

-- name: publish
INSERT INTO person_features AS held (id, demand)
SELECT id, fresh.demand
FROM unnest(%(id)b::bigint[], %(demand)b::float8[]) AS fresh (id, demand)
JOIN profiles USING (id)
WHERE status <> 'deleted'
ORDER BY id
ON CONFLICT (id) DO UPDATE SET demand = excluded.demand
WHERE held.demand IS DISTINCT FROM excluded.demand;

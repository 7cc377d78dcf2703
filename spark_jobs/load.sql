-- name: present
-- Someone who left since the ingest must get no new key.
SELECT id FROM profiles WHERE id = ANY(%(id)b::bigint[]) AND visible;

-- name: publish
INSERT INTO person_features AS held (id, behaviour, demand)
SELECT id, fresh.behaviour, fresh.demand
FROM unnest(%(id)b::bigint[], %(behaviour)s::bytea[], %(demand)s::real[])
    AS fresh (id, behaviour, demand)
JOIN profiles USING (id)
WHERE status <> 'deleted'
ORDER BY id
ON CONFLICT (id) DO UPDATE SET behaviour = excluded.behaviour, demand = excluded.demand
WHERE (held.behaviour, held.demand) IS DISTINCT FROM (excluded.behaviour, excluded.demand);

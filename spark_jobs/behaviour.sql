-- name: publish
-- Leaves alone the demand, which `load` publishes.
INSERT INTO person_features AS held (id, behaviour)
SELECT id, fresh.behaviour
FROM unnest(%(id)b::bigint[], %(behaviour)s::bytea[]) AS fresh (id, behaviour)
JOIN profiles USING (id)
WHERE status <> 'deleted'
ORDER BY id
ON CONFLICT (id) DO UPDATE SET behaviour = excluded.behaviour
WHERE held.behaviour IS DISTINCT FROM excluded.behaviour;

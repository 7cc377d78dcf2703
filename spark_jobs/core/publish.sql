-- name: upsert
INSERT INTO person_features AS held (id, {column})
SELECT id, fresh.value
FROM unnest(%b::bigint[], %b::{type}[]) AS fresh (id, value)
JOIN profiles USING (id)
WHERE status <> 'deleted'
ORDER BY id
ON CONFLICT (id) DO UPDATE SET {column} = excluded.{column}
WHERE held.{column} IS DISTINCT FROM excluded.{column};

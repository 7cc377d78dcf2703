-- name: store
WITH locked AS (
    SELECT id, g.vector, CASE
        WHEN p.vector IS NULL THEN 'added' WHEN p.vector = g.vector THEN 'unchanged' ELSE 'updated'
    END AS outcome
    FROM unnest(%(subject)b::bigint[], %(vector)b::bytea[]) g (id, vector) JOIN profiles p USING (id)
    WHERE status <> 'deleted' ORDER BY id FOR NO KEY UPDATE OF p
), stored AS (
    UPDATE profiles p SET vector = l.vector FROM locked l
    WHERE p.id = l.id AND outcome <> 'unchanged')
SELECT coalesce(outcome, 'left out as erased'), count(*)
FROM unnest(%(subject)b::bigint[]) id LEFT JOIN locked USING (id) GROUP BY 1;

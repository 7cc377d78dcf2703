-- These run in DuckDB.

-- name: in_order
SELECT * FROM checked ORDER BY {key}, {order};

-- name: take_contradictions
DELETE FROM checked WHERE line IN (
    SELECT line FROM (SELECT line, {key}, hash({values}) AS content FROM checked)
    QUALIFY content <> first(content) OVER (PARTITION BY {key} ORDER BY line))
RETURNING line, {key};

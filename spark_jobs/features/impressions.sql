-- name: stored
SELECT day, inputs FROM impressions;

-- name: store
INSERT INTO impressions (day, inputs, weights) VALUES (%(day)s, %(inputs)s, %(weights)b)
ON CONFLICT (day) DO UPDATE SET
    inputs = excluded.inputs, weights = excluded.weights, fitted_at = excluded.fitted_at;

-- name: forget_from
DELETE FROM impressions WHERE day >= %(day)s;

-- name: keep_only
DELETE FROM impressions WHERE day <> ALL(%(days)s);

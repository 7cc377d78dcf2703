-- name: bytes
SELECT pg_relation_size(%(table)s::regclass);

-- name: count
SELECT count(*) FROM {table} WHERE {condition};

-- name: estimate
-- From the last ANALYZE, scaled by how the table has grown since.
EXPLAIN (FORMAT json) SELECT FROM {table} WHERE {condition};

-- name: erasures
SELECT count(*), min(requested_at) FROM erasures;

-- name: model
SELECT trained_at FROM models WHERE version = %(version)s;

-- name: last_runs
-- The latest of each job, in the order in which they ran.
SELECT job, state, as_of, started_at, counts, inputs, error,
    round(extract(epoch FROM coalesce(finished_at, now()) - started_at), 1)::float8 AS seconds
FROM job_runs WHERE id IN (SELECT max(id) FROM job_runs GROUP BY job) ORDER BY id;

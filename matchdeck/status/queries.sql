-- name: sampled_percent
-- The share of a table, with its partitions, that fits in the budget.
SELECT least(100, 100.0 * %(budget)s / greatest(1, sum(pg_relation_size(relid))))::float8
FROM (SELECT relid FROM pg_partition_tree(%(table)s::regclass) UNION SELECT %(table)s::regclass) t;

-- name: count
-- The same pages each time, so that they stay cached and the estimate does not flicker.
SELECT count(*) FROM {table} TABLESAMPLE SYSTEM (%(percent)s) REPEATABLE (0) WHERE {condition};

-- name: model
SELECT trained_at FROM models WHERE version = %(version)s;

-- name: last_runs
-- The latest of each job, in the order in which they ran.
SELECT job, state, as_of, started_at, counts, inputs, error,
    round(extract(epoch FROM coalesce(finished_at, now()) - started_at), 1)::float8 AS seconds
FROM job_runs WHERE id IN (SELECT max(id) FROM job_runs GROUP BY job) ORDER BY id;

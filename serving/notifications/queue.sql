-- name: lease
-- Take the rows that are due, by moving `due_at` to the end of the lease. If their worker dies,
-- they come due again. `due_at` also names the lease: a row with another one is no longer ours.
UPDATE {table} SET attempts = attempts + 1, due_at = now() + %(lease)s
WHERE {key} = ANY(ARRAY(
    SELECT {key} FROM {table} WHERE {waiting} AND due_at <= now()
    ORDER BY due_at LIMIT %(limit)s FOR UPDATE SKIP LOCKED))
RETURNING *

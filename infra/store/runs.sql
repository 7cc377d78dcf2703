-- name: start
-- Under the job's lease, any other run that still looks alive has died.
WITH abandoned AS (
    UPDATE job_runs SET state = 'failed', error = 'The process died.'
    WHERE job = %(job)s AND state = 'running'
)
INSERT INTO job_runs (job, as_of)
VALUES (%(job)s, coalesce(
    (SELECT as_of FROM job_runs
     WHERE job = 'ingest' AND state = 'succeeded' AND %(job)s NOT IN ('ingest', 'maintain')
     ORDER BY id DESC LIMIT 1),
    now()))
RETURNING id, as_of;

-- name: finish
UPDATE job_runs
SET state = %(state)s, as_of = %(as_of)s, finished_at = now(), inputs = %(inputs)s,
    counts = %(counts)s, error = %(error)s
WHERE id = %(id)s;

-- name: last_counts
SELECT counts FROM job_runs WHERE job = %(job)s AND state = 'succeeded' ORDER BY id DESC LIMIT 1;

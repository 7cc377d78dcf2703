-- Every statement whose name starts with `prune_` is run, and counted under the rest of its name.
-- To give one more table a retention, add one. It can use any setting as a parameter.

-- name: prune_reports
DELETE FROM reports WHERE resolved_at < now() - %(safety_retention)s;

-- name: prune_audit_log
DELETE FROM audit_log WHERE at < now() - %(safety_retention)s;

-- name: prune_boosts
DELETE FROM boosts WHERE expires_at < now() - interval '90 days';

-- name: prune_job_runs
-- A job's last success stays however old it is: the next run is compared with it.
DELETE FROM job_runs
WHERE started_at < now() - interval '90 days'
    AND id NOT IN (SELECT max(id) FROM job_runs WHERE state = 'succeeded' GROUP BY job);

-- name: release_photos
-- Those that no report holds any longer become due, and the worker deletes them.
UPDATE loose_photos l SET due_at = now()
WHERE due_at = 'infinity' AND NOT EXISTS (SELECT FROM reports WHERE photo_ids @> ARRAY[l.photo_id]);

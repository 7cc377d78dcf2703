-- name: now
-- And the seconds since the last deletion.
SELECT clock_timestamp(), date_part('epoch', now() - max(requested_at)) FROM erasures;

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
-- Those that a report held are looked at again, by the worker.
UPDATE loose_photos SET due_at = now() WHERE due_at = 'infinity';

-- name: ever_ingested
SELECT EXISTS (SELECT FROM cursors WHERE name LIKE 'ingest %' AND snapshot IS NOT NULL);

-- name: is_old_pass
-- A condition on a swipe. It is in the lake if ingest's snapshot sees it. A pass that followed an
-- undo stays: a new swipe would start again at revision 1, and lose to it in the lake.
decision = 1 AND revision = 1 AND swiped_at < now() - %(retention)s
AND pg_visible_in_snapshot(xid, (
    SELECT snapshot FROM cursors JOIN pg_control_system() USING (system_identifier)
    WHERE name = %(cursor)s))

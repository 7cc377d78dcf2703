-- Every statement whose name starts with `prune_` is run, and counted under the rest of its name.
-- To give one more table a retention, add one. It can use any setting as a parameter.

-- name: prune_reports
DELETE FROM reports WHERE resolved_at < now() - %(safety_retention)s;

-- name: prune_audit_log
DELETE FROM audit_log WHERE at < now() - %(safety_retention)s;

-- name: prune_deleted_accounts
-- Their kept messages go with them. A block of one stays on its blocker's list, under a new id.
WITH renamed AS (
    UPDATE subject_blocks SET named = random_id()
    WHERE named IN (
        SELECT id FROM deleted_accounts WHERE deleted_at < now() - %(deleted_retention)s))
DELETE FROM deleted_accounts WHERE deleted_at < now() - %(deleted_retention)s;

-- name: prune_sent_cards
DELETE FROM sent_cards WHERE sent_at < now() - %(deleted_retention)s;

-- name: prune_sanctions
DELETE FROM sanctions WHERE kind = 'underage' AND until < now();

-- name: prune_gender_changes
DELETE FROM gender_changes WHERE changed_at < now() - interval '90 days';

-- name: prune_held_content
DELETE FROM held_content WHERE NOT waiting AND held_at < now() - %(safety_retention)s;

-- name: prune_places
-- Once a day is counted, where the person spent it is forgotten: this must not become a trail.
UPDATE active_days SET area = first_area WHERE area <> first_area AND day < utc_day(now());

-- name: prune_boosts
DELETE FROM boosts WHERE expires_at < now() - interval '90 days';

-- name: prune_job_runs
-- A job's last success stays however old it is: the next run is compared with it.
DELETE FROM job_runs
WHERE started_at < now() - interval '90 days'
    AND id NOT IN (SELECT max(id) FROM job_runs WHERE state = 'succeeded' GROUP BY job);

-- name: release_photos
-- Those that are no longer evidence become due, and the worker deletes them.
UPDATE loose_photos l SET due_at = now()
WHERE due_at = 'infinity' AND NOT is_evidence(l.photo_id);

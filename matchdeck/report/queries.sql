-- name: experiment
-- The one with this number, or the latest.
SELECT id, control, version, share, started_at, stopped_at, coalesce(stopped_at, now()) AS until
FROM experiments
WHERE id = coalesce(%(number)s::numeric, id) ORDER BY id DESC LIMIT 1

-- name: matches
-- Those made during the experiment, and whether both people wrote before its end.
SELECT low, high, coalesce(first_reply_at < %(until)s, false)
FROM pairs
WHERE matched_at >= %(started_at)s AND matched_at < %(until)s

-- name: exposure
-- Ids are random, so the first by id are a fair sample.
SELECT f.behaviour, coalesce(f.demand, 0)
FROM profiles p LEFT JOIN person_features f USING (id)
WHERE p.visible ORDER BY id LIMIT 20000

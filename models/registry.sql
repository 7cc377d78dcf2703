-- name: lock
-- Changes to what is serving happen one at a time.
SELECT pg_advisory_xact_lock(hashtext('matchdeck registry'))

-- name: in_service
-- The version in service, the running experiment if there is one, and the newest impressions.
SELECT
    coalesce((SELECT version FROM promotions WHERE rolled_back_at IS NULL
              ORDER BY id DESC LIMIT 1), 0),
    e.version, coalesce(e.id, 0), coalesce(e.share, 0),
    (SELECT fitted_at FROM impressions ORDER BY day DESC LIMIT 1)
FROM (SELECT) AS one_row LEFT JOIN experiments e ON e.stopped_at IS NULL

-- name: impressions
SELECT day, weights FROM impressions ORDER BY day DESC LIMIT %(count)s

-- name: artifact
SELECT artifact FROM models WHERE version = %(version)s

-- name: add
INSERT INTO models (artifact, holdout, card) VALUES (%(artifact)s, %(holdout)s, %(card)s)
RETURNING version

-- name: recent
-- The newest few versions, and one more.
(SELECT version, artifact, holdout FROM models ORDER BY version DESC LIMIT %(count)s)
UNION
SELECT version, artifact, holdout FROM models WHERE version = %(also)s
ORDER BY version

-- name: versions
-- Every version or just one, oldest first, with what became of it.
SELECT m.version, m.trained_at, m.card, CASE
    WHEN m.version = %(serving)s THEN 'serving'
    WHEN e.id IS NOT NULL THEN 'in experiment'
    WHEN p.rolled_back_at IS NOT NULL THEN 'rolled back'
    WHEN p.id IS NOT NULL THEN 'retired'
    ELSE 'not promoted'
END
FROM models m
LEFT JOIN experiments e ON e.version = m.version AND e.stopped_at IS NULL
LEFT JOIN LATERAL (
    SELECT * FROM promotions WHERE version = m.version ORDER BY id DESC LIMIT 1
) p ON true
WHERE m.version = coalesce(%(version)s::numeric, m.version)
ORDER BY m.version

-- name: promote
INSERT INTO promotions (version) VALUES (%(version)s)

-- name: roll_back
-- Every promotion of the version, so that a later rollback cannot land on it again.
UPDATE promotions SET rolled_back_at = clock_timestamp()
WHERE version = %(version)s AND rolled_back_at IS NULL

-- name: rollback_stands
SELECT coalesce(max(rolled_back_at) > max(promoted_at), false) FROM promotions

-- name: start_experiment
INSERT INTO experiments (control, version, share) VALUES (%(control)s, %(version)s, %(share)s)
RETURNING id

-- name: stop_experiment
UPDATE experiments SET stopped_at = clock_timestamp() WHERE stopped_at IS NULL

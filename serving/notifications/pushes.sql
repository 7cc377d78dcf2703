-- name: claim
-- Lease the pushes that are due, and check again that each is still wanted: `environment` is
-- null if the token has been removed, retired or taken over by someone else.
UPDATE pushes p
SET attempts = attempts + 1, lease = gen_random_uuid(), due_at = now() + %(lease)s
WHERE id = ANY(ARRAY(
    SELECT id FROM pushes WHERE state = 'pending' AND platform = %(platform)s AND due_at <= now()
    ORDER BY due_at LIMIT %(limit)s FOR UPDATE SKIP LOCKED))
RETURNING id, lease, attempts, event_id, type, platform, token,
    (SELECT environment FROM devices d
     WHERE (d.token, d.person, d.platform) = (p.token, p.recipient, p.platform)
        AND retired_for IS NULL),
    (SELECT other IS NOT NULL FROM inbox i
     WHERE (i.person, i.match_id) = (p.recipient, p.match_id)) AS active;

-- name: settle
-- Record the attempts whose leases are still ours, and retire the tokens that proved invalid.
WITH settled AS (
    UPDATE pushes p
    SET state = CASE WHEN outcome = 'retry' THEN 'pending' ELSE outcome END,
        lease = NULL,
        due_at = now() + wait * interval '1 second',
        history = history || jsonb_build_object('at', now(), 'outcome', outcome, 'reason', reason)
    FROM jsonb_to_recordset(%(records)s::jsonb) r(
        id bigint, lease uuid, outcome text, reason text, wait float8, invalid_since timestamptz)
    WHERE (p.id, p.lease) = (r.id, r.lease)
    RETURNING token, reason, invalid_since
)
UPDATE devices d SET retired_for = reason FROM settled
WHERE d.token = settled.token AND registered_at <= invalid_since;

-- name: dead
SELECT id, event_id, type, recipient AS user_id, platform, history AS attempts FROM pushes
WHERE state = 'dead' AND id > %(after)s ORDER BY id LIMIT %(limit)s;

-- name: replay
-- Give the oldest dead letters in a range of ids a new round of attempts.
UPDATE pushes SET state = 'pending', attempts = 0, due_at = now()
WHERE id = ANY(ARRAY(
    SELECT id FROM pushes WHERE state = 'dead' AND id BETWEEN %(first)s AND %(last)s
    ORDER BY id LIMIT %(limit)s FOR UPDATE));

-- name: describe
-- The leased pushes, each with the reason why it is no longer wanted, if there is one.
WITH leased AS ({leased})
SELECT p.id, p.due_at, p.attempts, p.event_id, p.type, p.recipient, p.sender, p.platform, p.token,
    device.environment,
    CASE
        WHEN device.environment IS NULL THEN 'device gone'  -- removed, retired or taken over
        WHEN (SELECT p.type = ANY(muted) FROM push_choices WHERE person = p.recipient) THEN 'muted'
        WHEN (SELECT status FROM profiles WHERE id = p.recipient) <> 'active' THEN 'locked out'
        WHEN p.match_id IS NOT NULL AND i.other IS NULL THEN 'match closed'
        WHEN p.seq <= i.read_seq OR p.type = 'match' AND i.opened THEN 'seen'
    END AS unwanted
FROM leased p
LEFT JOIN LATERAL (
    SELECT environment FROM devices
    WHERE (token, person, platform) = (p.token, p.recipient, p.platform) AND retired_for IS NULL
    LIMIT 1) device ON true
LEFT JOIN LATERAL (
    SELECT other, read_seq, opened FROM inbox WHERE (person, match_id) = (p.recipient, p.match_id)
    LIMIT 1) i ON true;

-- name: settle
-- Record the attempts whose leases are still ours, and retire the tokens that proved invalid.
WITH settled AS (
    UPDATE pushes p
    SET state = CASE WHEN outcome = 'retry' THEN 'pending' ELSE outcome END,
        due_at = now() + wait * interval '1 second',
        history = history || jsonb_build_object('at', now(), 'outcome', outcome, 'reason', reason)
    FROM jsonb_to_recordset(%(records)s::jsonb) r(
        id bigint, lease timestamptz, outcome text, reason text, wait float8,
        invalid_since timestamptz)
    WHERE (p.id, p.due_at) = (r.id, r.lease)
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

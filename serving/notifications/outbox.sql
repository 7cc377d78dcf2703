-- name: claim
-- Lease the events that are due, with what their frames need. `other` is null if the match has
-- closed. The first claim also queues the pushes, so that those never wait for Redis.
WITH claimed AS (
    UPDATE outbox SET attempts = attempts + 1, due_at = now() + %(lease)s
    WHERE event_id = ANY(ARRAY(
        SELECT event_id FROM outbox WHERE delivered_at IS NULL AND due_at <= now()
        ORDER BY due_at LIMIT %(limit)s FOR UPDATE SKIP LOCKED))
    RETURNING event_id, type, recipient, match_id, seq, attempts, created_at,
        (SELECT other FROM inbox i WHERE (i.person, i.match_id) = (recipient, outbox.match_id))
), queued AS (
    INSERT INTO pushes (event_id, type, recipient, match_id, platform, token)
    SELECT event_id, type, recipient, match_id, platform, token
    FROM claimed JOIN devices ON person = recipient
    WHERE attempts = 1 AND type IN ('match', 'message') AND other IS NOT NULL
        AND platform = ANY(%(platforms)s) AND retired_for IS NULL
)
SELECT event_id, type, recipient, match_id, seq, other, text, sent_at, client_msg_id
FROM claimed c
LEFT JOIN LATERAL (
    SELECT text, sent_at, client_msg_id FROM messages m
    WHERE c.type = 'message' AND (m.match_id, m.seq) = (c.match_id, c.seq) LIMIT 1) message ON true
ORDER BY seq NULLS FIRST, created_at;

-- name: delivered
UPDATE outbox SET delivered_at = now() WHERE event_id = ANY(%(events)b);

-- name: postponed
-- Redis did not answer. After ten minutes the frame is given up: sockets have lost Redis too by
-- then, and are told to catch up when it returns.
UPDATE outbox
SET due_at = now() + least(attempts * attempts * interval '0.1 s', interval '5 s'),
    delivered_at = CASE WHEN created_at < now() - interval '10 minutes' THEN now() END
WHERE event_id = ANY(%(events)b) AND delivered_at IS NULL;

-- name: prune
-- A push that stays pending for two weeks belongs to a provider that was turned off.
WITH old_events AS (
    DELETE FROM outbox WHERE event_id = ANY(ARRAY(
        SELECT event_id FROM outbox WHERE delivered_at < now() - %(keep)s
        LIMIT %(limit)s FOR UPDATE SKIP LOCKED))
    RETURNING 1
), old_pushes AS (
    DELETE FROM pushes WHERE id = ANY(ARRAY(
        SELECT id FROM pushes
        WHERE platform IN ('apns', 'fcm')
            AND (state IN ('sent', 'dropped') AND due_at < now() - %(keep)s
                OR state IN ('dead', 'pending') AND due_at < now() - interval '14 days')
        LIMIT %(limit)s FOR UPDATE SKIP LOCKED))
    RETURNING 1
)
SELECT (SELECT count(*) FROM old_events) AS events, (SELECT count(*) FROM old_pushes) AS pushes;

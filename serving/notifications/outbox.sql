-- name: describe
-- The leased events, with what their frames need. `other` is null if the match has closed. The
-- first lease also queues the pushes, so that those never wait for Redis.
WITH leased AS ({leased}), queued AS (
    INSERT INTO pushes (event_id, type, recipient, match_id, seq, sender, platform, token)
    SELECT event_id, type, recipient, match_id, seq, sender, platform, token
    FROM leased JOIN devices ON person = recipient
    WHERE attempts = 1 AND type = ANY(%(pushed)s) AND platform = ANY(%(platforms)s)
        AND retired_for IS NULL
)
SELECT event_id, type, recipient, match_id, seq, sender, text, sent_at, client_msg_id,
    (SELECT other FROM inbox i WHERE (i.person, i.match_id) = (e.recipient, e.match_id))
FROM leased e
LEFT JOIN LATERAL (
    SELECT text, sent_at, client_msg_id FROM messages m
    WHERE e.type IN ('message', 'message_rejected') AND (m.match_id, m.seq) = (e.match_id, e.seq)
    LIMIT 1) message ON true
ORDER BY seq NULLS FIRST, created_at;

-- name: announce_super_likes
INSERT INTO outbox (type, sender, recipient)
SELECT 'super_like', * FROM unnest(%s::bigint[], %s::bigint[]);

-- name: in_reach
-- The pairs in which the recipient may be shown the sender.
SELECT sender, recipient
FROM unnest(%(senders)s::bigint[], %(recipients)s::bigint[]) pair (sender, recipient)
WHERE (SELECT visible FROM profiles WHERE id = sender)
    AND (SELECT status = 'active' FROM profiles WHERE id = recipient)
    AND NOT is_blocked(sender, recipient);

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

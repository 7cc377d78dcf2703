-- name: reachable
-- Whether the actor may name this person. Someone they once matched or blocked stays within
-- reach, so that pausing, unmatching or blocking first is no escape from a report.
SELECT id FROM profiles
WHERE id = %(other)s AND id <> %(actor)s AND status <> 'deleted' AND (
    (visible AND NOT is_blocked(%(actor)s, %(other)s))
    OR EXISTS (SELECT FROM blocks WHERE (blocker, blocked) = (%(actor)s, %(other)s))
    OR EXISTS (
        SELECT FROM pairs
        WHERE (low, high) = (least(%(actor)s, %(other)s), greatest(%(actor)s, %(other)s))
            AND state <> 'none'));

-- name: block
SELECT block(%(actor)s, %(other)s);

-- name: unblock
SELECT unblock(%(actor)s, %(other)s);

-- name: blocks
SELECT b.blocked AS user_id, p.name, b.changed_at AS blocked_at
FROM blocks b JOIN profiles p ON p.id = b.blocked
WHERE b.blocker = %(actor)s AND b.active AND p.status <> 'deleted'
    AND (b.changed_at, b.blocked) < (%(at)s, %(id)s)
ORDER BY b.changed_at DESC, b.blocked DESC
LIMIT %(limit)s;

-- name: report
-- The evidence is a copy, since a profile can be edited and a conversation erased. Run it after
-- the block, whose locks keep both as they are. A repeat returns the open report.
WITH match AS (
    SELECT match_id FROM pairs
    WHERE (low, high) = (least(%(actor)s, %(other)s), greatest(%(actor)s, %(other)s))
        AND state <> 'none')
INSERT INTO reports AS r (
    reporter, reported, reason, details, subject, photo_ids, matched, evidence)
SELECT %(actor)s, id, %(reason)s, %(details)s, subject, photo_ids, EXISTS (SELECT FROM match),
jsonb_build_object(
    'name', name,
    'age', age_today(birth_date),
    'bio', bio,
    'interests', interests,
    'messages', (
        SELECT coalesce(jsonb_agg(to_jsonb(latest) ORDER BY seq), '[]')
        FROM (
            SELECT m.seq, m.text, m.sent_at, m.status,
                CASE WHEN m.sender = %(other)s THEN 'reported' ELSE 'reporter' END AS sender
            FROM messages m
            WHERE m.match_id = (SELECT match_id FROM match)
            ORDER BY m.seq DESC LIMIT %(messages)s) latest))
FROM profiles WHERE id = %(other)s AND status <> 'deleted'
ON CONFLICT (reporter, reported, reason, hashtext(details)) WHERE resolution IS NULL
DO UPDATE SET reason = r.reason
RETURNING id;

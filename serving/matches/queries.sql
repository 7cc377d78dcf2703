-- name: mark
-- Where a person's inbox stands: its newest committed change, and the older transactions that
-- may yet commit one. Unlike a snapshot's xmax, a committed xid is never reused after a crash.
-- Rows of a restored dump can carry xids from our future, which say nothing about the present.
SELECT system_identifier, newest::text::bigint, ARRAY(
    SELECT running::text::bigint FROM pg_snapshot_xip(pg_current_snapshot()) running
    WHERE running < newest) AS running
FROM pg_control_system(), coalesce((
    SELECT xid FROM inbox
    WHERE person = %(viewer)s AND xid < pg_snapshot_xmax(pg_current_snapshot())
    ORDER BY xid DESC LIMIT 1), '0') newest;

-- name: entries
-- Add the card and the last message to the inbox rows that one of the queries below chose.
WITH i AS ({chosen})
SELECT i.match_id, i.other, i.matched_at, i.active_at, i.unread, i.their_read_seq,
    m.seq, m.sender AS sender_id, m.text, m.sent_at, m.client_msg_id, m.status, {card}
FROM i
JOIN profiles v ON v.id = %(viewer)s
LEFT JOIN profiles c ON c.id = i.other
LEFT JOIN messages m ON (m.match_id, m.seq) = (i.match_id, i.last_seq) AND i.other IS NOT NULL
ORDER BY i.active_at DESC, i.match_id DESC;

-- name: distance
-- As it was when they met, so that it does not follow either of them.
(SELECT distance_km FROM pairs WHERE match_id = i.match_id)

-- name: one
SELECT * FROM inbox WHERE (person, match_id) = (%(viewer)s, %(match_id)s) AND other IS NOT NULL

-- name: active
SELECT * FROM inbox
WHERE person = %(viewer)s AND other IS NOT NULL
    AND (active_at, match_id) < (%(active_at)s, %(match_id)s)
ORDER BY active_at DESC, match_id DESC LIMIT %(limit)s

-- name: changed
-- What changed after a mark, closed matches included.
SELECT * FROM (
    SELECT * FROM inbox WHERE person = %(viewer)s AND xid > %(newest)s::text::xid8
    UNION ALL
    SELECT * FROM inbox WHERE person = %(viewer)s AND xid = ANY(%(running)s::text[]::xid8[])
) changes
WHERE (active_at, match_id) < (%(active_at)s, %(match_id)s)
ORDER BY active_at DESC, match_id DESC LIMIT %(limit)s

-- name: unmatch
-- A row comes back for either person of the match, even if it was closed before.
SELECT CASE WHEN other IS NOT NULL THEN close_match(person, other) END AS closed FROM inbox
WHERE (person, match_id) = (%(viewer)s, %(match_id)s);

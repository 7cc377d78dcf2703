-- name: entries
-- Add the card and the last message to the inbox rows that one of the queries below chose.
WITH i AS ({chosen})
SELECT i.match_id, i.other, i.matched_at, i.active_at, i.unread, i.their_read_seq,
    i.xid::text::bigint AS xid, i.last_seq = 0 AND NOT i.opened AS is_new,
    m.seq, m.sender AS sender_id, m.text, m.sent_at, m.client_msg_id, m.status, {card}
FROM i
JOIN profiles v ON v.id = %(viewer)s
LEFT JOIN profiles c ON c.id = i.other
LEFT JOIN messages m ON (m.match_id, m.seq) = (i.match_id, i.last_seq) AND i.other IS NOT NULL
ORDER BY i.{order} DESC, i.match_id DESC;

-- name: distance
-- As it was when they met, so that it does not follow either of them.
(SELECT distance_km FROM pairs WHERE match_id = i.match_id)

-- name: one
SELECT * FROM inbox WHERE (person, match_id) = (%(viewer)s, %(match_id)s) AND other IS NOT NULL

-- name: active
SELECT * FROM inbox
WHERE person = %(viewer)s AND other IS NOT NULL
    AND (active_at, match_id) < (%(place)s, %(match_id)s)
ORDER BY active_at DESC, match_id DESC LIMIT %(limit)s

-- name: changed
-- What changed after a mark, closed matches included. In the order of the changes, a page reads
-- only its own rows.
SELECT * FROM (
    (SELECT * FROM inbox WHERE person = %(viewer)s AND xid > %(newest)s::text::xid8
        AND (xid, match_id) < (%(place)s::text::xid8, %(match_id)s)
     ORDER BY xid DESC, match_id DESC LIMIT %(limit)s)
    UNION ALL
    SELECT late.* FROM unnest(%(running)s::text[]::xid8[]) running, LATERAL (
        SELECT * FROM inbox WHERE person = %(viewer)s AND xid = running
            AND (xid, match_id) < (%(place)s::text::xid8, %(match_id)s)
        ORDER BY match_id DESC LIMIT %(limit)s) late
) changes
ORDER BY xid DESC, match_id DESC LIMIT %(limit)s

-- name: unmatch
-- A row comes back for either person of the match, even if it was closed before.
SELECT CASE WHEN other IS NOT NULL THEN close_match(person, other) END AS closed FROM inbox
WHERE (person, match_id) = (%(viewer)s, %(match_id)s);

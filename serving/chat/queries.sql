-- name: contexts
-- For each sender in an active match: an earlier message with this client id, and what the policy
-- needs to know. This only saves work; `send_message` checks again under the pair's lock.
SELECT d.place, i.person, i.other, m.seq, m.sent_at, m.status,
    (SELECT count(DISTINCT match_id) FROM messages
     WHERE sender = i.person AND fingerprint = d.fingerprint AND match_id <> d.match_id
        AND sent_at > now() - interval '1 hour') AS copies,
    (SELECT count(DISTINCT reporter) FROM reports
     WHERE subject_hash = subject_hash(d.subject) AND created_at > now() - interval '7 days'
        AND coalesce(resolution = 'upheld', matched)) AS reporters,
    i.last_seq - (SELECT last_seq FROM inbox WHERE (person, match_id) = (i.other, d.match_id))
        AS held_in_a_row
FROM ROWS FROM (json_to_recordset(%(messages)s::json)
    AS (match_id bigint, client_msg_id text, fingerprint bigint, subject text))
    WITH ORDINALITY d (match_id, client_msg_id, fingerprint, subject, place)
JOIN LATERAL (
    SELECT person, other, last_seq FROM inbox
    WHERE person = (SELECT id FROM profiles WHERE subject = d.subject AND status = 'active')
        AND match_id = d.match_id
    LIMIT 1) i ON i.other IS NOT NULL
LEFT JOIN LATERAL (
    SELECT seq, sent_at, status FROM messages
    WHERE (match_id, sender, client_msg_id) = (d.match_id, i.person, d.client_msg_id)
    LIMIT 1) m ON true;

-- name: send_group
-- One commit for all the messages whose pairs are free. It waits for no lock, so it cannot
-- deadlock, and one busy pair delays no other.
WITH free AS MATERIALIZED (
    SELECT d.* FROM ROWS FROM (json_to_recordset(%(messages)s::json) AS (
        match_id bigint, sender bigint, client_msg_id text, text text, fingerprint bigint,
        held_for text))
    WITH ORDINALITY d (match_id, sender, client_msg_id, text, fingerprint, held_for, place),
    LATERAL (SELECT FROM pairs WHERE match_id = d.match_id FOR NO KEY UPDATE SKIP LOCKED) pair
)
SELECT place, m.seq, m.sent_at, m.status
FROM free f, send_message(f.match_id, f.sender, f.client_msg_id, f.text, f.fingerprint, held_for) m;

-- name: send
SELECT seq, sent_at, status FROM send_message(
    %(match_id)s, %(sender)s, %(client_msg_id)s, %(text)s, %(fingerprint)s, %(held_for)s);

-- name: page
-- No row unless the viewer is in this active match; one of nulls if there are no messages.
SELECT m.* FROM inbox i
LEFT JOIN LATERAL (
    SELECT seq, sender AS sender_id, text, sent_at, client_msg_id, status FROM messages
    WHERE match_id = i.match_id AND seq > %(after)s AND seq < %(before)s
        AND (status = 'delivered' OR sender = i.person)
    ORDER BY seq {order} LIMIT %(limit)s) m ON true
WHERE (i.person, i.match_id) = (%(viewer)s, %(match_id)s) AND i.other IS NOT NULL
ORDER BY m.seq {order};

-- name: read
SELECT read_seq, unread FROM mark_read(%(match_id)s, %(viewer)s, %(seq)s);

-- name: held
-- The review queue, oldest first.
SELECT match_id, seq, sender AS sender_id, text, sent_at, client_msg_id, status, reason
FROM messages
WHERE status = 'held' AND (sent_at, match_id, seq) > (%(sent_at)s, %(match_id)s, %(seq)s)
ORDER BY sent_at, match_id, seq LIMIT %(limit)s;

-- name: review
SELECT seq, sent_at, status, sender FROM review_message(%(match_id)s, %(seq)s, %(deliver)s);

-- name: match
INSERT INTO pairs (low, high, state, matched_at)
SELECT least(a, b), greatest(a, b), 'active', now() - random() * interval '28 days'
FROM unnest(%(ones)s::bigint[], %(others)s::bigint[]) couples (a, b)
RETURNING match_id, low, high;

-- name: talk
-- Give each match a history in which its two people take turns.
WITH counted AS (
    UPDATE pairs SET last_seq = %(count)s WHERE match_id = ANY(%(matches)s) RETURNING *
), sides AS (
    UPDATE inbox i SET last_seq = c.last_seq FROM counted c
    WHERE i.person IN (low, high) AND i.match_id = c.match_id
)
INSERT INTO messages (match_id, seq, sender, client_msg_id, text, status)
SELECT match_id, seq, CASE WHEN mod(seq, 2) = 0 THEN low ELSE high END, gen_random_uuid(),
    'Shall we get a coffee on Saturday? Number ' || seq, 'delivered'
FROM counted, generate_series(1, last_seq) seq;

-- name: swipe
INSERT INTO swipes (swiper, target, decision)
SELECT *, %(decision)s FROM unnest(%(ones)s::bigint[], %(others)s::bigint[]);

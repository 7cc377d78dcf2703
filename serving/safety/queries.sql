-- name: block
SELECT block(%(actor)s, %(other)s);

-- name: unblock
SELECT unblock(%(actor)s, %(other)s);

-- name: blocks
SELECT named AS user_id, coalesce(name, '') AS name, changed_at AS blocked_at
FROM subject_blocks
WHERE blocker_hash = (SELECT subject_hash_of(%(actor)s)) AND active
    AND (changed_at, named) < (%(at)s, %(id)s)
ORDER BY changed_at DESC, named DESC
LIMIT %(limit)s;

-- name: report
-- The evidence is a copy, since a profile can be edited and a conversation erased. It takes in what
-- was kept of any account of theirs. A repeat returns the open report.
INSERT INTO reports AS r (
    reporter, reported, reason, details, subject, subject_hash, photo_ids, matched, evidence)
SELECT %(actor)s, %(other)s, %(reason)s, %(details)s, p.subject, theirs,
    photos || ARRAY(
        SELECT DISTINCT photo FROM jsonb_array_elements(sent.cards) card,
            jsonb_array_elements_text(card -> 'photo_ids') photo),
    pair.match_id IS NOT NULL OR kept.senders IS NOT NULL,
    coalesce(CASE WHEN p.id IS NOT NULL THEN shown(p) END, deleted.shown, '{}')
        || jsonb_build_object(
            'photo_ids', photos,
            'sent_cards', coalesce(sent.cards, '[]'),
            'messages', coalesce(kept.messages, '[]') || CASE
                WHEN %(other)s = ANY (kept.senders) THEN '[]'
                ELSE quoted_messages(pair.match_id, %(actor)s, %(other)s, true) END)
FROM subject_hash_of(%(actor)s) mine
JOIN subject_hash_of(%(other)s) theirs ON theirs <> mine
LEFT JOIN profiles p ON p.id = %(other)s AND p.status <> 'deleted'
LEFT JOIN deleted_accounts deleted ON deleted.id = %(other)s
LEFT JOIN pairs pair ON pair.state <> 'none'
    AND (low, high) = (least(%(actor)s, %(other)s), greatest(%(actor)s, %(other)s)),
LATERAL (SELECT coalesce(p.photo_ids, deleted.photo_ids, '{}')) present (photos),
LATERAL (
    SELECT array_agg(DISTINCT d.id) AS senders,
        jsonb_agg(message ORDER BY d.deleted_at, message -> 'seq')
            FILTER (WHERE message IS NOT NULL) AS messages
    FROM deleted_accounts d JOIN kept_messages k ON (k.sender, k.reader_hash) = (d.id, mine)
    LEFT JOIN jsonb_array_elements(k.messages) message ON true
    WHERE d.subject_hash = theirs) kept,
LATERAL (
    SELECT jsonb_agg(card ORDER BY first_sent_at) AS cards FROM (
        SELECT c.shown || jsonb_build_object('photo_ids', c.photo_ids) AS card,
            min(c.sent_at) AS first_sent_at
        FROM sent_cards c WHERE (c.sender_hash, c.recipient) = (theirs, %(actor)s)
        GROUP BY 1 ORDER BY 2 LIMIT 100) distinct_cards) sent
ON CONFLICT (reporter, reported, reason, hashtext(details)) WHERE resolution IS NULL
DO UPDATE SET reason = r.reason
RETURNING id;

-- name: refuse_until_adult
-- A second try cannot shorten it. Someone who has an account only gets the date wrong.
INSERT INTO sanctions AS s (subject_hash, kind, until)
SELECT hash, 'underage', %(adult_on)s::timestamp AT TIME ZONE 'UTC'
FROM subject_hash(%(subject)s) hash WHERE account_of(hash) IS NULL
ON CONFLICT (subject_hash, kind) DO UPDATE SET until = greatest(s.until, excluded.until);

-- name: sanction
SELECT sanction_on(subject_hash(%(subject)s));

-- name: last_gender
-- Of the subject's account, or else of the one that they deleted lately.
SELECT coalesce(
    (SELECT gender FROM profiles WHERE subject = %(subject)s),
    (SELECT gender FROM deleted_accounts WHERE subject_hash = subject_hash(%(subject)s)
     ORDER BY deleted_at DESC LIMIT 1));

-- name: gender_waits
-- For each change that still counts, the seconds until it does not.
SELECT ceil(date_part('epoch', changed_at + %(period)s - now()))::int FROM gender_changes
WHERE subject_hash = subject_hash(%(subject)s) AND changed_at > now() - %(period)s;

-- name: count_gender_change
INSERT INTO gender_changes (subject_hash) VALUES (subject_hash(%(subject)s));

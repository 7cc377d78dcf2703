-- Which messages a report quotes. The reported person could flood the latest out of reach, so they
-- are the 1,000 nearest to either end, to where the reporter has read, or to the reporter's last
-- 50; and the first 200 of the reported person's that were never delivered.
CREATE FUNCTION quoted_seqs(match bigint, reporter bigint, reported bigint) RETURNS int4multirange
LANGUAGE sql STABLE
RETURN (
    WITH latest AS (SELECT coalesce(max(seq), 0) AS seq FROM messages WHERE match_id = match),
    replies AS MATERIALIZED (  -- in the order of an index that skips the other person's
        SELECT seq FROM messages WHERE (match_id, sender) = (match, reporter)
        ORDER BY client_msg_id),
    marks (mark) AS (
        SELECT 0
        UNION TABLE latest
        UNION SELECT read_seq FROM inbox WHERE (person, match_id) = (reporter, match)
        UNION (TABLE replies ORDER BY seq DESC LIMIT 50))
    SELECT range_agg(int4range(seq, seq + 1)) FROM (
        (SELECT near AS seq FROM marks, latest,
            generate_series(greatest(1, mark - 1000), least(latest.seq, mark + 1000)) near
         GROUP BY near ORDER BY min(abs(near - mark)), near DESC LIMIT 1000)
        UNION ALL
        (SELECT seq FROM messages
         WHERE (match_id, sender) = (match, reported) AND status <> 'delivered'
         ORDER BY seq LIMIT 200)) chosen);

CREATE FUNCTION quoted_messages(
    match bigint, reporter bigint, reported bigint, with_replies boolean
) RETURNS jsonb LANGUAGE sql STABLE
RETURN (
    SELECT coalesce(jsonb_agg(to_jsonb(quoted) ORDER BY seq), '[]')
    FROM unnest(quoted_seqs(match, reporter, reported)) span, LATERAL (
        SELECT seq, text, sent_at, status,
            CASE WHEN sender = reported THEN 'reported' ELSE 'reporter' END AS sender
        FROM messages
        WHERE match_id = match AND seq >= lower(span) AND seq < upper(span)
            AND (with_replies OR sender = reported)
        OFFSET 0) quoted);

-- Before a deleted person's conversations are erased, set aside what they wrote. If the other
-- person has been deleted too, what that one wrote is set aside as well.
CREATE FUNCTION keep_messages(erased bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO kept_messages (sender, reader_hash, messages)
    SELECT sender, reader_hash, quoted_messages(match_id, reader, sender, false)
    FROM pairs,
        LATERAL (VALUES (low, high), (high, low)) sides (sender, reader),
        subject_hash_of(reader) reader_hash
    WHERE erased IN (low, high) AND last_seq > 0 AND reader_hash IS NOT NULL
        AND EXISTS (SELECT FROM deleted_accounts WHERE id = sender)
    -- The reader may have been matched with them under two accounts in turn.
    ORDER BY matched_at DESC
    ON CONFLICT DO NOTHING;
END $$;

-- A super like puts its sender's card in front of someone who did not ask for it. A copy is kept,
-- so that editing the profile or deleting the account leaves a report its evidence.
CREATE FUNCTION keep_sent_card() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO sent_cards (recipient, sender_hash, shown, photo_ids)
    SELECT NEW.recipient, subject_hash(subject), shown(p), photo_ids FROM profiles p
    WHERE id = NEW.sender AND status <> 'deleted';
    RETURN NULL;
END $$;

CREATE TRIGGER keep_sent_card AFTER INSERT ON outbox FOR EACH ROW
WHEN (NEW.type = 'super_like') EXECUTE FUNCTION keep_sent_card();

-- Whether a photo's files must stay, although no profile shows it.
CREATE FUNCTION is_evidence(photo_id text) RETURNS boolean LANGUAGE sql STABLE
RETURN EXISTS (SELECT FROM reports WHERE photo_ids @> ARRAY[photo_id])
    OR EXISTS (SELECT FROM deleted_accounts WHERE photo_ids @> ARRAY[photo_id])
    OR EXISTS (SELECT FROM sent_cards WHERE photo_ids @> ARRAY[photo_id]);

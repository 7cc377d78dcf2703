-- The end of a conversation, as a report of one of its two people quotes it.
CREATE FUNCTION quoted_messages(match bigint, reported bigint, with_replies boolean) RETURNS jsonb
LANGUAGE sql STABLE
RETURN (
    SELECT coalesce(jsonb_agg(to_jsonb(latest) ORDER BY seq), '[]') FROM (
        SELECT seq, text, sent_at, status,
            CASE WHEN sender = reported THEN 'reported' ELSE 'reporter' END AS sender
        FROM messages WHERE match_id = match AND (with_replies OR sender = reported)
        ORDER BY seq DESC LIMIT 200) latest);

-- Before a deleted person's conversations are erased, set aside what they wrote. If the other
-- person has been deleted too, what that one wrote is set aside as well.
CREATE FUNCTION keep_messages(erased bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO kept_messages (sender, reader_hash, messages)
    SELECT sender, reader_hash, quoted_messages(match_id, sender, false)
    FROM pairs,
        LATERAL (VALUES (low, high), (high, low)) sides (sender, reader),
        subject_hash_of(reader) reader_hash
    WHERE erased IN (low, high) AND last_seq > 0 AND reader_hash IS NOT NULL
        AND EXISTS (SELECT FROM deleted_accounts WHERE id = sender)
    -- The reader may have been matched with them under two accounts in turn.
    ORDER BY matched_at DESC
    ON CONFLICT DO NOTHING;
END $$;

-- Whether a photo's files must stay, although no profile shows it.
CREATE FUNCTION is_evidence(photo_id text) RETURNS boolean LANGUAGE sql STABLE
RETURN EXISTS (SELECT FROM reports WHERE photo_ids @> ARRAY[photo_id])
    OR EXISTS (SELECT FROM deleted_accounts WHERE photo_ids @> ARRAY[photo_id]);

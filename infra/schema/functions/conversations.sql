-- Every writer of a conversation holds its row in `pairs` first, so they never cross.

CREATE FUNCTION follow_pair() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF NEW.state = 'active' THEN
        -- A match that is dated in the past was imported, and is new to nobody.
        INSERT INTO inbox (person, match_id, other, matched_at, active_at, opened)
        SELECT person, NEW.match_id, other, NEW.matched_at, NEW.matched_at, NEW.matched_at < now()
        FROM (VALUES (NEW.low, NEW.high), (NEW.high, NEW.low)) sides (person, other);
    ELSE
        UPDATE inbox SET other = NULL, active_at = now()
        WHERE person IN (NEW.low, NEW.high) AND match_id = NEW.match_id;
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER follow AFTER INSERT OR UPDATE OF state ON pairs
FOR EACH ROW WHEN (NEW.state <> 'none') EXECUTE FUNCTION follow_pair();

-- Put a message at the top of its sender's inbox and, if it is delivered, of its reader's.
CREATE FUNCTION announce(message messages, reader bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE inbox
    SET last_seq = message.seq, active_at = clock_timestamp(),
        unread = unread + (person = reader)::int
    WHERE match_id = message.match_id
        AND person IN (message.sender, CASE WHEN message.status = 'delivered' THEN reader END);
    IF message.status = 'delivered' THEN
        INSERT INTO outbox (type, recipient, match_id, seq)
        VALUES ('message', reader, message.match_id, message.seq);
        PERFORM mark_first_reply(message, reader);
    END IF;
END $$;

-- Hold an active match against closing, and return the other person; null if there is none.
-- A lock that waited for a block checks its condition again, and finds the pair closed.
CREATE FUNCTION lock_conversation(match bigint, actor bigint) RETURNS bigint
LANGUAGE plpgsql AS $$
DECLARE
    other bigint;
BEGIN
    SELECT CASE WHEN low = actor THEN high ELSE low END INTO other FROM pairs
    WHERE match_id = match AND actor IN (low, high) AND state = 'active' FOR NO KEY UPDATE;
    RETURN other;
END $$;

-- Returns the message, or the earlier one with its client id, or nothing if the match is closed.
CREATE FUNCTION send_message(
    match bigint, author bigint, client_id text, body text, hash bigint, held_for text
) RETURNS SETOF messages LANGUAGE plpgsql AS $$
DECLARE
    reader bigint := lock_conversation(match, author);
    message messages;
BEGIN
    IF reader IS NULL THEN
        RETURN;
    END IF;
    SELECT * INTO message FROM messages
    WHERE (match_id, sender, client_msg_id) = (match, author, client_id);
    IF NOT FOUND THEN
        WITH next AS (
            UPDATE pairs SET last_seq = last_seq + 1 WHERE match_id = match RETURNING last_seq)
        INSERT INTO messages (
            match_id, seq, sender, client_msg_id, text, fingerprint, reason, status)
        SELECT match, last_seq, author, client_id, body, hash, held_for,
            CASE WHEN held_for IS NULL THEN 'delivered' ELSE 'held' END
        FROM next RETURNING * INTO message;
        PERFORM announce(message, reader);
    END IF;
    RETURN NEXT message;
END $$;

-- Settle a held message. A released one takes the next `seq`, so that it reaches a reader who
-- has paged past its old place. In a closed match it can only be rejected.
CREATE FUNCTION review_message(match bigint, held_seq integer, deliver boolean)
RETURNS SETOF messages LANGUAGE plpgsql AS $$
DECLARE
    pair pairs;
    message messages;
BEGIN
    SELECT * INTO pair FROM pairs WHERE match_id = match FOR NO KEY UPDATE;
    deliver := deliver AND pair.state = 'active';
    UPDATE messages
    SET status = CASE WHEN deliver THEN 'delivered' ELSE 'rejected' END,
        seq = CASE WHEN deliver THEN pair.last_seq + 1 ELSE seq END
    WHERE (match_id, seq, status) = (match, held_seq, 'held') RETURNING * INTO message;
    IF NOT FOUND THEN
        RETURN;
    ELSIF deliver THEN
        UPDATE pairs SET last_seq = message.seq WHERE match_id = match;
        PERFORM announce(
            message, CASE WHEN pair.low = message.sender THEN pair.high ELSE pair.low END);
    ELSE
        UPDATE inbox SET xid = pg_current_xact_id()
        WHERE (person, match_id) = (message.sender, match);
        INSERT INTO outbox (type, recipient, match_id, seq)
        VALUES ('message_rejected', message.sender, match, message.seq);
    END IF;
    RETURN NEXT message;
END $$;

-- Move a read position forward, never past the last message. Returns the reader's inbox row.
CREATE FUNCTION mark_read(match bigint, reader bigint, up_to integer)
RETURNS SETOF inbox LANGUAGE plpgsql AS $$
DECLARE
    writer bigint := lock_conversation(match, reader);
    side inbox;
BEGIN
    IF writer IS NULL THEN
        RETURN;
    END IF;
    SELECT * INTO side FROM inbox WHERE (person, match_id) = (reader, match);
    up_to := least(up_to, side.last_seq);
    IF up_to > side.read_seq THEN
        UPDATE inbox SET opened = true, read_seq = up_to, unread = unread - (
            SELECT count(*) FROM messages
            WHERE match_id = match AND seq > side.read_seq AND seq <= up_to
                AND sender = writer AND status = 'delivered' AND NOT imported)
        WHERE (person, match_id) = (reader, match) RETURNING * INTO side;
        UPDATE inbox SET their_read_seq = up_to WHERE (person, match_id) = (writer, match);
        INSERT INTO outbox (type, recipient, match_id, seq) VALUES ('read', writer, match, up_to);
    ELSIF side.last_seq = 0 AND NOT side.opened THEN
        UPDATE inbox SET opened = true WHERE (person, match_id) = (reader, match);
    END IF;
    RETURN NEXT side;
END $$;

-- Erase a deleted person's conversations, both sides of them, and their pushes. It finds the
-- conversations through `pairs`, so call it before those rows go.
CREATE FUNCTION erase_conversations(erased bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM messages
    WHERE match_id IN (SELECT match_id FROM pairs WHERE erased IN (low, high) AND last_seq > 0);
    DELETE FROM inbox WHERE person = erased;
    DELETE FROM devices WHERE person = erased;
    DELETE FROM push_choices WHERE person = erased;
    DELETE FROM pushes WHERE recipient = erased OR sender = erased;
    DELETE FROM outbox WHERE sender = erased;
END $$;

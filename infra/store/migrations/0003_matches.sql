-- Everything that makes or ends a match. These are functions because each statement in one
-- takes a new snapshot: a check that follows a lock sees what the lock waited for.

-- Take the locks that order all writers of one pair: both profiles, then the pair's row.
CREATE FUNCTION lock_pair(a bigint, b bigint) RETURNS pairs LANGUAGE plpgsql AS $$
DECLARE
    pair pairs;
BEGIN
    PERFORM FROM profiles WHERE id IN (a, b) ORDER BY id FOR SHARE;
    INSERT INTO pairs (low, high) VALUES (least(a, b), greatest(a, b)) ON CONFLICT DO NOTHING;
    SELECT * INTO STRICT pair FROM pairs
    WHERE low = least(a, b) AND high = greatest(a, b) FOR NO KEY UPDATE;
    RETURN pair;
END $$;

CREATE FUNCTION is_blocked(a bigint, b bigint) RETURNS boolean LANGUAGE sql STABLE
RETURN EXISTS (
    SELECT FROM blocks WHERE (blocker, blocked) IN ((a, b), (b, a)) AND active);

-- The match upsert. Returns the id of the pair's active match, new or not, or null.
CREATE FUNCTION make_match(a bigint, b bigint) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    pair pairs := lock_pair(a, b);
    likes record;
BEGIN
    IF pair.state <> 'none' THEN
        RETURN CASE WHEN pair.state = 'active' THEN pair.match_id END;
    END IF;
    SELECT ab.imported AND ba.imported AS imported, greatest(ab.swiped_at, ba.swiped_at) AS at
    INTO likes
    FROM swipes ab, swipes ba
    WHERE (ab.swiper, ab.target) = (a, b) AND ab.decision >= 2
        AND (ba.swiper, ba.target) = (b, a) AND ba.decision >= 2
        AND (SELECT count(*) FROM profiles WHERE id IN (a, b) AND status = 'active') = 2
        AND NOT is_blocked(a, b);
    IF NOT FOUND THEN
        RETURN NULL;
    END IF;
    UPDATE pairs
    SET state = 'active', matched_at = CASE WHEN likes.imported THEN likes.at ELSE now() END
    WHERE (low, high) = (pair.low, pair.high);
    IF NOT likes.imported THEN
        INSERT INTO outbox (type, recipient, match_id)
        VALUES ('match', a, pair.match_id), ('match', b, pair.match_id);
    END IF;
    RETURN pair.match_id;
END $$;

-- End the pair's match for good, if it has one, and tell both people.
CREATE FUNCTION close_match(a bigint, b bigint) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    pair pairs := lock_pair(a, b);
BEGIN
    IF pair.state = 'active' THEN
        UPDATE pairs SET state = 'closed', closed_at = now()
        WHERE (low, high) = (pair.low, pair.high);
        INSERT INTO outbox (type, recipient, match_id)
        VALUES ('unmatch', a, pair.match_id), ('unmatch', b, pair.match_id);
    END IF;
END $$;

CREATE FUNCTION block(actor bigint, other bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM close_match(actor, other);
    INSERT INTO blocks (blocker, blocked) VALUES (actor, other)
    ON CONFLICT (blocker, blocked) DO UPDATE SET active = true, changed_at = clock_timestamp()
    WHERE NOT blocks.active;
END $$;

-- Likes that stood behind the block are touched, so that the reconciler sees them again.
CREATE FUNCTION unblock(actor bigint, other bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM lock_pair(actor, other);
    UPDATE blocks SET active = false, changed_at = clock_timestamp()
    WHERE (blocker, blocked) = (actor, other) AND active;
    IF FOUND THEN
        UPDATE swipes SET xid = pg_current_xact_id()
        WHERE (swiper, target) = (actor, other) AND decision >= 2;
    END IF;
END $$;

-- Ban, unban or delete. The status changes first, which waits for any upsert that holds the
-- profile and stops later ones; only then can no match appear behind the closing.
CREATE FUNCTION set_status(person bigint, new_status text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE profiles SET status = new_status
    WHERE id = person AND status NOT IN (new_status, 'deleted');
    IF NOT FOUND THEN
        RETURN;
    ELSIF new_status = 'active' THEN
        UPDATE swipes SET xid = pg_current_xact_id() WHERE swiper = person AND decision >= 2;
    ELSE
        PERFORM close_match(low, high) FROM (
            SELECT low, high FROM pairs WHERE person IN (low, high) AND state = 'active'
            ORDER BY low, high) open;
    END IF;
END $$;

-- Everything that makes or ends a match. These are functions because each statement in one
-- takes a new snapshot: a check that follows a lock sees what the lock waited for.
--
-- Locks are taken in one order, so that nothing here can deadlock: profiles by id, then pairs
-- by (low, high), then swipes by (swiper, target). Callers keep to it too: whoever has written
-- swipes commits before making matches.

-- Take the locks that order all writers of one pair: both profiles, then the pair's row.
CREATE FUNCTION lock_pair(a bigint, b bigint) RETURNS pairs LANGUAGE plpgsql AS $$
DECLARE
    pair pairs;
BEGIN
    PERFORM FROM profiles WHERE id IN (a, b) ORDER BY id FOR SHARE;
    INSERT INTO pairs (low, high) VALUES (least(a, b), greatest(a, b))
    ON CONFLICT (low, high) DO UPDATE SET closed_at = NULL WHERE false;  -- locks, writes nothing
    SELECT * INTO STRICT pair FROM pairs WHERE (low, high) = (least(a, b), greatest(a, b));
    RETURN pair;
END $$;

-- The match upsert. Returns the id of the pair's active match, new or not, or null.
CREATE FUNCTION make_match(a bigint, b bigint) RETURNS bigint LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    pair pairs := lock_pair(a, b);
    ab swipes;
    ba swipes;
    is_history boolean;
BEGIN
    IF pair.state <> 'none' THEN
        RETURN CASE WHEN pair.state = 'active' THEN pair.match_id END;
    END IF;
    SELECT * INTO ab FROM swipes WHERE (swiper, target) = (a, b);
    SELECT * INTO ba FROM swipes WHERE (swiper, target) = (b, a);
    IF (ab.decision >= 2 AND ba.decision >= 2) IS NOT TRUE
        OR (SELECT count(*) FROM profiles WHERE id IN (a, b) AND status = 'active') < 2
        OR is_blocked(a, b)
    THEN
        RETURN NULL;
    END IF;
    is_history := ab.imported AND ba.imported;
    UPDATE pairs SET
        state = 'active',
        matched_at = CASE WHEN is_history THEN greatest(ab.swiped_at, ba.swiped_at) ELSE now() END
    WHERE (low, high) = (pair.low, pair.high);
    IF NOT is_history THEN
        INSERT INTO outbox (type, recipient, match_id)
        VALUES ('match', a, pair.match_id), ('match', b, pair.match_id);
    END IF;
    RETURN pair.match_id;
END $$;

-- The upsert for many pairs in one transaction: (ones[i], others[i]), either way round.
-- It gives up on a long lock, since a whole group of swipes may be waiting for its answer.
CREATE FUNCTION make_matches(ones bigint[], others bigint[])
RETURNS TABLE (low bigint, high bigint, match_id bigint) LANGUAGE plpgsql
SET lock_timeout = '1s' AS $$
BEGIN
    PERFORM FROM profiles WHERE id = ANY(ones || others) ORDER BY id FOR SHARE;
    FOR low, high IN
        SELECT DISTINCT least(a, b), greatest(a, b) FROM unnest(ones, others) p (a, b) ORDER BY 1, 2
    LOOP
        match_id := make_match(low, high);
        RETURN NEXT;
    END LOOP;
END $$;

-- End the pair's match for good, if it has one, and tell both people. This locks no profile:
-- two people who are banned at once would each hold their own and wait for the other's.
CREATE FUNCTION close_match(a bigint, b bigint) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    closed bigint;
BEGIN
    UPDATE pairs SET state = 'closed', closed_at = now()
    WHERE (low, high) = (least(a, b), greatest(a, b)) AND state = 'active'
    RETURNING match_id INTO closed;
    IF FOUND THEN
        INSERT INTO outbox (type, recipient, match_id)
        VALUES ('unmatch', a, closed), ('unmatch', b, closed);
    END IF;
END $$;

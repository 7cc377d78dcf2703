-- Everything that makes or ends a match. These are functions because each statement in one
-- takes a new snapshot: a check that follows a lock sees what the lock waited for.
--
-- Locks are taken in one order, so that nothing here can deadlock: swipers by id, profiles by id,
-- pairs by (low, high), then swipes by (swiper, target). Callers keep to it too: whoever has
-- written swipes commits before making matches.

-- For a transaction that holds locks while its process asks the swipe store, and may hang there.
CREATE FUNCTION give_up_locks_if_idle() RETURNS text LANGUAGE sql
RETURN set_config('idle_in_transaction_session_timeout', '10s', true);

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

-- The same for many pairs: (ones[i], others[i]), either way round. It gives up on a long lock,
-- since a whole group of swipes may be waiting for its answer.
CREATE FUNCTION lock_pairs(ones bigint[], others bigint[]) RETURNS SETOF pairs LANGUAGE plpgsql
SET lock_timeout = '1s' AS $$
DECLARE
    pair record;
BEGIN
    PERFORM give_up_locks_if_idle();
    PERFORM FROM profiles WHERE id = ANY(ones || others) ORDER BY id FOR SHARE;
    FOR pair IN
        SELECT DISTINCT least(a, b) AS low, greatest(a, b) AS high
        FROM unnest(ones, others) p (a, b) ORDER BY 1, 2
    LOOP
        RETURN NEXT lock_pair(pair.low, pair.high);
    END LOOP;
END $$;

-- Match two people whose likes were seen to stand under their lock (infra.store.matching).
-- Returns the id of their active match, new or not, or null. One that dates from `history_at`
-- is announced to nobody. `km` is their distance at the first like.
CREATE FUNCTION make_match(
    a bigint, b bigint, history_at timestamptz DEFAULT NULL, km smallint DEFAULT NULL
) RETURNS bigint LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    pair pairs := lock_pair(a, b);
BEGIN
    IF pair.state <> 'none' THEN
        RETURN CASE WHEN pair.state = 'active' THEN pair.match_id END;
    END IF;
    IF (SELECT count(*) FROM profiles WHERE id IN (a, b) AND status = 'active') < 2
        OR is_blocked(a, b)
    THEN
        RETURN NULL;
    END IF;
    UPDATE pairs SET state = 'active', matched_at = coalesce(history_at, now()), distance_km = km
    WHERE (low, high) = (pair.low, pair.high);
    IF history_at IS NULL THEN
        INSERT INTO outbox (type, recipient, match_id)
        VALUES ('match', a, pair.match_id), ('match', b, pair.match_id);
    END IF;
    RETURN pair.match_id;
END $$;

-- Whatever lifts an obstacle to a match calls this, in the same transaction. The reconciler then
-- looks again at the pair or, with no `other`, at all of the person's likes.
CREATE FUNCTION recheck(person bigint, other bigint DEFAULT NULL) RETURNS void LANGUAGE sql
BEGIN ATOMIC
    INSERT INTO rechecks (person, other) VALUES (person, other);
END;

-- End the pair's match for good, if it has one, and tell both people. This locks no profile:
-- two people who are banned at once would each hold their own and wait for the other's.
CREATE FUNCTION close_match(a bigint, b bigint) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    closed bigint;
BEGIN
    UPDATE pairs SET state = 'closed', closed_at = now(), names_at_close = ARRAY(
        SELECT CASE WHEN status <> 'deleted' THEN name END FROM profiles
        WHERE id IN (a, b) ORDER BY id)
    WHERE (low, high) = (least(a, b), greatest(a, b)) AND state = 'active'
    RETURNING match_id INTO closed;
    IF FOUND THEN
        INSERT INTO outbox (type, recipient, match_id)
        VALUES ('unmatch', a, closed), ('unmatch', b, closed);
    END IF;
END $$;

-- One row per two people whose match was ever considered; it is also their lock.
-- Unique: (low, high); match_id.
CREATE TABLE pairs (
    low bigint NOT NULL,
    high bigint NOT NULL CHECK (high > low),
    state text NOT NULL DEFAULT 'none' CHECK (state IN ('none', 'active', 'closed')),
    match_id bigint NOT NULL UNIQUE DEFAULT random_id(),
    matched_at timestamptz,
    closed_at timestamptz,
    last_seq integer NOT NULL DEFAULT 0,  -- of its messages
    PRIMARY KEY (low, high)
);

CREATE INDEX pairs_by_high ON pairs (high);

-- One row per thing to tell one person, written in the transaction that made it true.
-- It is delivered once its frame is published and its pushes are queued.
CREATE TABLE outbox (
    event_id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    type text NOT NULL,  -- match, unmatch, message or read
    recipient bigint NOT NULL,
    match_id bigint NOT NULL,
    seq integer,  -- of a message or a read
    attempts integer NOT NULL DEFAULT 0,
    created_at timestamptz NOT NULL DEFAULT now(),
    due_at timestamptz NOT NULL DEFAULT clock_timestamp(),  -- a lease moves it on
    delivered_at timestamptz
);

CREATE INDEX outbox_due ON outbox (due_at) WHERE delivered_at IS NULL;
CREATE INDEX outbox_delivered ON outbox (delivered_at) WHERE delivered_at IS NOT NULL;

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

CREATE FUNCTION is_blocked(a bigint, b bigint) RETURNS boolean LANGUAGE sql STABLE
RETURN EXISTS (SELECT FROM separated WHERE (person, other) = (a, b));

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

CREATE FUNCTION block(actor bigint, other bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM lock_pair(actor, other);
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
-- An unban touches the person's likes, so that the reconciler sees them again.
CREATE FUNCTION set_status(person bigint, new_status text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE profiles SET status = new_status
    WHERE id = person AND status NOT IN (new_status, 'deleted');
    IF NOT FOUND THEN
        RETURN;
    ELSIF new_status = 'active' THEN
        UPDATE swipes SET xid = pg_current_xact_id()
        WHERE swiper = person AND target IN (
            SELECT target FROM swipes WHERE swiper = person AND decision >= 2
            ORDER BY target FOR NO KEY UPDATE);
    ELSE
        PERFORM close_match(low, high) FROM (
            SELECT low, high FROM pairs WHERE person IN (low, high) AND state = 'active'
            ORDER BY low, high) open;
    END IF;
END $$;

-- Undo a swipe, unless it made a match. The tombstone keeps the undo's time, so that a late
-- retry of the swipe loses to it; an undo that overtakes its swipe leaves one too.
CREATE FUNCTION undo_swipe(
    actor bigint, other bigint, undone_at bigint, OUT refusal text, OUT standing smallint
) LANGUAGE plpgsql AS $$
DECLARE
    swipe swipes;
BEGIN
    IF NOT EXISTS (SELECT FROM profiles WHERE id = other AND id <> actor AND visible)
        OR is_blocked(actor, other)
    THEN
        refusal := 'not_found';
        RETURN;
    END IF;
    IF (lock_pair(actor, other)).state <> 'none' THEN
        refusal := 'already_matched';
        RETURN;
    END IF;
    IF undone_at IS NOT NULL THEN
        INSERT INTO swipes (swiper, target, decision, client_time)
        VALUES (actor, other, 0, undone_at) ON CONFLICT DO NOTHING;
    END IF;
    SELECT * INTO swipe FROM swipes WHERE (swiper, target) = (actor, other) FOR NO KEY UPDATE;
    standing := CASE WHEN undone_at < swipe.client_time THEN swipe.decision ELSE 0 END;
    IF standing <> swipe.decision THEN
        UPDATE swipes SET
            decision = 0, revision = revision + 1, xid = pg_current_xact_id(), swiped_at = now(),
            client_time = greatest(client_time, undone_at), imported = false
        WHERE (swiper, target) = (actor, other);
    ELSIF undone_at > swipe.client_time THEN
        UPDATE swipes SET client_time = undone_at WHERE (swiper, target) = (actor, other);
    END IF;
END $$;

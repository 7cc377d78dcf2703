-- What `matchdeck import` needs so that a later file undoes nothing that happened here, and so
-- that files give the same result in any order.

-- The parts of a profile that something other than an import has changed.
CREATE FUNCTION changed_here(p profiles) RETURNS text[] LANGUAGE sql IMMUTABLE
RETURN coalesce(p.changes, CASE
    WHEN p.revision = p.imported_revision THEN '{}' ELSE ARRAY['profile', 'pause', 'activity'] END);

-- An import marks its own writes by moving `imported_revision`.
CREATE FUNCTION mark_changes() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.changes := changed_here(OLD);
    IF NEW.imported_revision = OLD.imported_revision THEN
        NEW.changes := ARRAY(
            SELECT part FROM (VALUES
                ('activity', NEW.last_active_at <> OLD.last_active_at),
                ('pause', NEW.paused <> OLD.paused),
                ('profile', (
                    NEW.name, NEW.birth_date, NEW.gender, NEW.gender_label, NEW.bio, NEW.interests,
                    NEW.attributes, NEW.interested_in, NEW.age_min, NEW.age_max,
                    NEW.max_distance_km, NEW.required_interests, NEW.filters, NEW.cell, NEW.paused
                ) IS DISTINCT FROM (
                    OLD.name, OLD.birth_date, OLD.gender, OLD.gender_label, OLD.bio, OLD.interests,
                    OLD.attributes, OLD.interested_in, OLD.age_min, OLD.age_max,
                    OLD.max_distance_km, OLD.required_interests, OLD.filters, OLD.cell, OLD.paused))
            ) parts (part, is_changed)
            WHERE is_changed OR part = ANY(NEW.changes));
    END IF;
    RETURN NEW;
END $$;

CREATE TRIGGER mark_changes BEFORE UPDATE ON profiles FOR EACH ROW
WHEN (OLD.imported_revision IS NOT NULL) EXECUTE FUNCTION mark_changes();

-- Since when a block, a ban or a deletion has kept two people apart. Null if none does.
CREATE FUNCTION parted_at(a bigint, b bigint) RETURNS timestamptz LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN least(
        (SELECT changed_at FROM blocks WHERE (blocker, blocked) = (a, b) AND active),
        (SELECT changed_at FROM blocks WHERE (blocker, blocked) = (b, a) AND active),
        (SELECT now() FROM profiles WHERE id IN (a, b) AND status IN ('banned', 'deleted') LIMIT 1));
END $$;

-- End the pair's match as of a past time, and tell nobody. Of several such times, the first stands.
CREATE FUNCTION close_match_as_of(a bigint, b bigint, at timestamptz) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    UPDATE pairs SET closed_at = greatest(at, matched_at)
    WHERE (low, high) = (least(a, b), greatest(a, b)) AND closed_at > greatest(at, matched_at);
    UPDATE pairs SET state = 'closed', closed_at = greatest(at, matched_at)
    WHERE (low, high) = (least(a, b), greatest(a, b)) AND state = 'active';
END $$;

-- As lock_pair, for hundreds of pairs in a few statements. The update locks, and writes nothing.
CREATE FUNCTION lock_history(lows bigint[], highs bigint[]) RETURNS SETOF pairs LANGUAGE plpgsql
SET enable_seqscan = off SET enable_mergejoin = off SET enable_hashjoin = off AS $$
BEGIN
    PERFORM FROM profiles WHERE id = ANY(lows || highs) ORDER BY id FOR SHARE;
    INSERT INTO pairs (low, high) SELECT * FROM unnest(lows, highs) ORDER BY 1, 2
    ON CONFLICT (low, high) DO UPDATE SET closed_at = NULL WHERE false;
    RETURN QUERY SELECT p.* FROM unnest(lows, highs) g (low, high) JOIN pairs p USING (low, high);
END $$;

-- Store past matches under that lock, and say what became of each. A file's `matched_at` replaces
-- one that was worked out from likes. Nothing opens a closed match.
CREATE FUNCTION import_matches(
    lows bigint[], highs bigint[], matched timestamptz[], closed timestamptz[]
) RETURNS SETOF text LANGUAGE plpgsql
SET enable_seqscan = off SET enable_mergejoin = off SET enable_hashjoin = off AS $$
DECLARE
    outcomes text[];
    ends timestamptz[];
BEGIN
    SELECT array_agg(ended ORDER BY place), array_agg(CASE
        WHEN ended IS NOT NULL AND g.closed_at IS NULL THEN 'closed by a block, a ban or an unmatch'
        WHEN state = 'none' THEN 'added'
        WHEN (p.matched_at, p.closed_at) IS DISTINCT FROM (g.matched_at, ended) THEN 'updated'
        ELSE 'unchanged' END)
    INTO ends, outcomes
    FROM unnest(lows, highs, matched, closed) WITH ORDINALITY g (low, high, matched_at, closed_at, place)
    JOIN pairs p USING (low, high),
    LATERAL (SELECT least(g.closed_at, p.closed_at, parted_at(low, high)) OFFSET 0) earliest (ended);

    UPDATE pairs p SET matched_at = g.at,
        closed_at = CASE WHEN closed_at < g.at THEN g.at ELSE closed_at END
    FROM unnest(lows, highs, matched) g (low, high, at)
    WHERE (p.low, p.high) = (g.low, g.high) AND matched_at <> g.at;

    UPDATE pairs p SET state = 'active', matched_at = g.at
    FROM unnest(lows, highs, matched) g (low, high, at)
    WHERE (p.low, p.high) = (g.low, g.high) AND state = 'none';

    PERFORM close_match_as_of(low, high, at) FROM unnest(lows, highs, ends) g (low, high, at)
    WHERE at IS NOT NULL;
    RETURN QUERY SELECT unnest(outcomes);
END $$;

-- Bring both inboxes in line with a match whose messages came before it, or whose date has moved.
CREATE FUNCTION follow_history() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF OLD.state = 'none' THEN
        UPDATE inbox SET (last_seq, read_seq, their_read_seq) = (NEW.last_seq, NEW.last_seq, NEW.last_seq)
        WHERE person IN (NEW.low, NEW.high) AND match_id = NEW.match_id;
    END IF;
    UPDATE inbox i SET matched_at = NEW.matched_at, active_at = greatest(NEW.matched_at, (
        SELECT max(sent_at) FROM messages WHERE match_id = i.match_id AND seq <= i.last_seq))
    WHERE person IN (NEW.low, NEW.high) AND match_id = NEW.match_id;
    RETURN NULL;
END $$;

-- Triggers fire in the order of their names, and this one must come after `follow`.
CREATE TRIGGER follow_history AFTER UPDATE OF state, matched_at ON pairs FOR EACH ROW
WHEN (NEW.state = 'active' AND (
    (OLD.state = 'none' AND NEW.last_seq > 0) OR NEW.matched_at <> OLD.matched_at))
EXECUTE FUNCTION follow_history();

-- Number a conversation by time, if all of it is imported. One that people have added to here
-- keeps its numbers, since they have been given receipts.
CREATE FUNCTION order_history(match bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM messages WHERE match_id = match AND NOT imported) THEN
        -- By way of negative numbers, so that no two are ever the same.
        UPDATE messages m SET seq = -place FROM (
            SELECT seq, row_number() OVER (ORDER BY sent_at, seq) AS place
            FROM messages WHERE match_id = match) ordered
        WHERE (m.match_id, m.seq) = (match, ordered.seq) AND place <> ordered.seq;
        UPDATE messages SET seq = -seq WHERE match_id = match AND seq < 0;
    END IF;
END $$;

-- After messages were copied in at the ends of conversations, under their pairs' locks: move each
-- pair and its inboxes on to the new last message. All are read, and what was unread stays so.
CREATE FUNCTION settle_history(matches bigint[], last_seqs integer[], last_times timestamptz[])
RETURNS void LANGUAGE plpgsql SET enable_seqscan = off SET enable_mergejoin = off AS $$
BEGIN
    PERFORM order_history(match_id) FROM pairs WHERE match_id = ANY(matches) AND last_seq > 0;
    WITH moved AS (
        UPDATE pairs p SET last_seq = g.last_seq
        FROM unnest(matches, last_seqs, last_times) g (match_id, last_seq, at)
        WHERE p.match_id = g.match_id
        RETURNING p.low, p.high, p.state, g.*)
    UPDATE inbox i SET
        last_seq = m.last_seq,
        active_at = greatest(active_at, m.at),
        read_seq = CASE WHEN unread = 0 THEN m.last_seq ELSE read_seq END,
        their_read_seq = CASE
            WHEN i.last_seq = 0 OR (
                SELECT unread FROM inbox WHERE (person, match_id) = (i.other, i.match_id)) = 0
            THEN m.last_seq ELSE their_read_seq END
    FROM moved m, LATERAL (VALUES (m.low), (m.high)) sides (person)
    WHERE (i.person, i.match_id) = (sides.person, m.match_id) AND m.state = 'active';
END $$;

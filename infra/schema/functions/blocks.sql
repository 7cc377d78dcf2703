-- A block is made in `subject_blocks`. `blocks` follows it with the accounts that the two
-- subjects have now, which is all that decks, swipes and the lake need to know.

-- A block works both ways: each person, with each other from whom one separates them.
CREATE OR REPLACE VIEW separated (person, other) AS
SELECT blocker, blocked FROM blocks WHERE active
UNION ALL
SELECT blocked, blocker FROM blocks WHERE active;

CREATE FUNCTION is_blocked(a bigint, b bigint) RETURNS boolean LANGUAGE sql STABLE
RETURN EXISTS (SELECT FROM separated WHERE (person, other) = (a, b));

-- Block whoever is behind an id, old or present. Every id gets an entry in the actor's list, so
-- the list tells nothing of who is hidden or why. It has no name that the actor never saw.
CREATE FUNCTION block(actor bigint, other bigint) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    mine bytea := subject_hash_of(actor);
    theirs bytea := subject_hash_of(other);
    account bigint;
    known_as text;
BEGIN
    PERFORM lock_subjects(ARRAY[mine, theirs]);
    IF account_of(mine) IS DISTINCT FROM actor OR mine = theirs THEN
        RETURN;
    END IF;
    account := account_of(theirs);
    IF account = other THEN
        SELECT CASE
            WHEN pair.state = 'closed' THEN pair.names_at_close[1 + (other = pair.high)::int]
            WHEN pair.state = 'active' OR (visible AND NOT is_blocked(actor, other)) THEN name END
        INTO known_as FROM profiles, lock_pair(actor, other) pair WHERE id = other;
    END IF;
    INSERT INTO subject_blocks AS b (blocker_hash, blocked_hash, named, name)
    VALUES (mine, theirs, other, coalesce(known_as, ''))
    ON CONFLICT (named, blocker_hash) DO UPDATE
    SET active = true, name = excluded.name, changed_at = clock_timestamp() WHERE NOT b.active;
    IF account IS NOT NULL THEN
        PERFORM separate(actor, account);
    END IF;
END $$;

CREATE FUNCTION separate(actor bigint, other bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM lock_pair(actor, other);
    PERFORM close_match(actor, other);
    INSERT INTO blocks (blocker, blocked) VALUES (actor, other)
    ON CONFLICT (blocker, blocked) DO UPDATE SET active = true, changed_at = clock_timestamp()
    WHERE NOT blocks.active;
END $$;

-- Take one entry off the actor's list. They may have blocked the subject under another id too.
-- A bare `active` would draw the planner to the index of the actor's whole list.
CREATE FUNCTION unblock(actor bigint, other bigint) RETURNS void LANGUAGE plpgsql
SET enable_seqscan = off AS $$
DECLARE
    mine bytea := subject_hash_of(actor);
    theirs bytea := subject_hash_of(other);
    account bigint;
BEGIN
    PERFORM lock_subjects(ARRAY[mine, theirs]);
    UPDATE subject_blocks SET active = false, name = '', changed_at = clock_timestamp()
    WHERE (named, blocker_hash) = (other, mine) AND active IS NOT FALSE;
    account := account_of(theirs);
    IF account IS DISTINCT FROM other THEN  -- nothing else would ever erase this id
        DELETE FROM subject_blocks WHERE (named, blocker_hash) = (other, mine);
    END IF;
    IF account <> account_of(mine) AND NOT EXISTS (
        SELECT FROM subject_blocks
        WHERE (blocked_hash, blocker_hash) = (theirs, mine) AND active IS NOT FALSE)
    THEN
        PERFORM reunite(account_of(mine), account);
    END IF;
END $$;

CREATE FUNCTION reunite(actor bigint, other bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM lock_pair(actor, other);
    UPDATE blocks SET active = false, changed_at = clock_timestamp()
    WHERE (blocker, blocked) = (actor, other) AND active;
    IF FOUND THEN
        PERFORM recheck(actor, other);
    END IF;
END $$;

-- All that these subjects made or received. OFFSET 0 keeps it to two index probes for each.
CREATE FUNCTION blocks_of(hashes bytea[]) RETURNS SETOF subject_blocks LANGUAGE sql STABLE AS $$
    SELECT b.* FROM unnest(hashes) hash, LATERAL (
        SELECT * FROM subject_blocks WHERE blocker_hash = hash AND blocked_hash IS NOT NULL
        UNION ALL
        SELECT * FROM subject_blocks WHERE blocked_hash = hash OFFSET 0) b
$$;

-- Two subjects who sign up at once cannot see each other's accounts. A block between them is the
-- one row that both lock, so whoever comes second sees the first. Returns whether there are any.
CREATE FUNCTION lock_blocks(hashes bytea[]) RETURNS boolean LANGUAGE plpgsql
SET enable_seqscan = off SET jit = off AS $$
BEGIN
    PERFORM FROM (SELECT named, blocker_hash FROM blocks_of(hashes) ORDER BY 1, 2) b, LATERAL (
        SELECT FROM subject_blocks WHERE (named, blocker_hash) = (b.named, b.blocker_hash)
        FOR NO KEY UPDATE) locked;
    RETURN FOUND;
END $$;

-- Store blocks between subjects, with or without accounts, and count the new ones. What is stored
-- of a pair stands, an unblock included. An account made since a deletion is never named.
CREATE FUNCTION add_blocks(blockers text[], blockeds text[], times timestamptz[]) RETURNS integer
LANGUAGE plpgsql SET jit = off AS $$
DECLARE
    added integer;
    ones bigint[];
    others bigint[];
    ats timestamptz[];
BEGIN
    PERFORM lock_subjects(ARRAY(SELECT subject_hash(s) FROM unnest(blockers || blockeds) s));
    WITH given AS (
        SELECT DISTINCT ON (one, other) subject_hash(one) AS mine, subject_hash(other) AS theirs,
            coalesce(at, now()) AS at, actor.id AS actor, p.id AS account, p.name
        FROM unnest(blockers, blockeds, times) g (one, other, at)
        LEFT JOIN profiles actor ON actor.subject = one
        LEFT JOIN profiles p ON p.subject = other
        WHERE one <> other ORDER BY one, other, at
    ), fresh AS (
        SELECT *, EXISTS (SELECT FROM erased_subjects WHERE subject_hash = theirs) AS was_erased
        FROM given
        WHERE NOT EXISTS (
            SELECT FROM subject_blocks WHERE (blocked_hash, blocker_hash) = (theirs, mine))
    ), stored AS (
        INSERT INTO subject_blocks (blocker_hash, blocked_hash, named, name, changed_at)
        SELECT mine, theirs, coalesce(CASE WHEN NOT was_erased THEN account END, random_id()),
            CASE WHEN was_erased THEN '' ELSE name END, at
        FROM fresh
    )
    SELECT count(*), array_agg(actor) FILTER (WHERE actor <> account),
        array_agg(account) FILTER (WHERE actor <> account),
        array_agg(at) FILTER (WHERE actor <> account)
    INTO added, ones, others, ats FROM fresh;
    -- In place of a lock for each pair: this waits for every match upsert of the blockers.
    PERFORM FROM profiles WHERE id = ANY(ones) ORDER BY id FOR NO KEY UPDATE;
    INSERT INTO blocks (blocker, blocked, changed_at) SELECT * FROM unnest(ones, others, ats)
    ON CONFLICT (blocker, blocked) DO UPDATE SET active = true;
    PERFORM close_match_as_of(low, high, at) FROM (
        SELECT low, high, at FROM unnest(ones, others, ats) p (a, b, at)
        JOIN pairs ON (low, high) = (least(a, b), greatest(a, b))
        WHERE state <> 'none' ORDER BY low, high) matched;
    RETURN added;
END $$;

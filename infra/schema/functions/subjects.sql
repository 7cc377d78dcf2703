-- A subject has one account at a time, and may have many in turn. Blocks, reports and sanctions
-- belong to the subject, so that a new account sheds none of them.

-- Orders a subject's sign-up, deletion, blocks and sanctions, so that none misses another. Call
-- it once, before any other lock. An import names too many to lock one by one, and takes them all.
CREATE FUNCTION lock_subjects(hashes bytea[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    everyone CONSTANT integer := hashtext('subjects');
BEGIN
    IF cardinality(hashes) > 16 THEN
        PERFORM pg_advisory_xact_lock(everyone, 0);
    ELSE
        PERFORM pg_advisory_xact_lock_shared(everyone, 0);
        PERFORM pg_advisory_xact_lock(key) FROM (
            SELECT hashtextextended(hash::text, 0) FROM unnest(hashes) hash ORDER BY 1) keys (key);
    END IF;
END $$;

-- The subject behind an id, for as long as anything remembers it.
CREATE FUNCTION subject_hash_of(id bigint) RETURNS bytea LANGUAGE plpgsql STABLE
SET enable_seqscan = off AS $$
BEGIN
    RETURN coalesce(
        (SELECT subject_hash(subject) FROM profiles p WHERE p.id = $1 AND status <> 'deleted'),
        (SELECT subject_hash FROM deleted_accounts d WHERE d.id = $1),
        (SELECT subject_hash FROM sanctions WHERE person = $1 LIMIT 1),
        (SELECT subject_hash FROM reports WHERE reported = $1 LIMIT 1),
        (SELECT blocked_hash FROM subject_blocks WHERE named = $1 LIMIT 1));
END $$;

-- The id of the account that a subject has now, or null.
CREATE FUNCTION account_of(hash bytea) RETURNS bigint LANGUAGE plpgsql STABLE
SET enable_seqscan = off AS $$
BEGIN
    RETURN (SELECT id FROM profiles WHERE subject_hash(subject) = hash AND status <> 'deleted');
END $$;

-- New accounts take on their subjects' blocks and sanctions. One plan serves a sign-up and an
-- import, so it must probe for each account and scan nothing.
CREATE FUNCTION take_on_history() RETURNS trigger LANGUAGE plpgsql
SET enable_seqscan = off SET enable_hashjoin = off SET enable_mergejoin = off SET jit = off AS $$
DECLARE
    hashes bytea[] := ARRAY(SELECT subject_hash(subject) FROM added);
BEGIN
    IF hashes = '{}' THEN
        RETURN NULL;
    END IF;
    PERFORM lock_subjects(hashes);
    IF lock_blocks(hashes) THEN
        INSERT INTO blocks (blocker, blocked, changed_at)
        SELECT blocker, blocked, changed_at
        FROM blocks_of(hashes), account_of(blocker_hash) blocker, account_of(blocked_hash) blocked
        WHERE active AND blocker <> blocked
        ON CONFLICT DO NOTHING;
        -- A block that was imported before the profile that it names.
        UPDATE subject_blocks b SET named = p.id, name = p.name FROM added p
        WHERE b.blocked_hash = subject_hash(p.subject) AND b.name IS NULL
            AND p.imported_revision IS NOT NULL;
    END IF;
    PERFORM apply_sanctions(hash) FROM unnest(hashes) hash
    WHERE EXISTS (SELECT FROM sanctions WHERE subject_hash = hash OFFSET 0);
    RETURN NULL;
END $$;

-- Triggers fire in the order of their names, and this one must follow `list`.
CREATE TRIGGER take_on AFTER INSERT ON profiles REFERENCING NEW TABLE AS added
FOR EACH STATEMENT EXECUTE FUNCTION take_on_history();

-- The first step of a deletion: hide the person, and set aside what a report would need.
CREATE FUNCTION depart(leaver bigint) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    hash bytea := subject_hash_of(leaver);
    p profiles;
    has_matched boolean;
BEGIN
    PERFORM lock_subjects(ARRAY[hash]);
    SELECT * INTO p FROM profiles WHERE id = leaver AND status <> 'deleted' FOR NO KEY UPDATE;
    IF NOT FOUND THEN
        RETURN;
    END IF;
    PERFORM set_status(leaver, 'deleted');
    has_matched := EXISTS (SELECT FROM inbox WHERE person = leaver);
    INSERT INTO deleted_accounts (id, subject_hash, gender, shown, photo_ids)
    VALUES (leaver, hash, p.gender, CASE WHEN has_matched THEN shown(p) END,
        CASE WHEN has_matched THEN p.photo_ids ELSE '{}' END);

    PERFORM lock_blocks(ARRAY[hash]);
    DELETE FROM subject_blocks WHERE (blocker_hash = hash OR blocked_hash = hash) AND NOT active;
    UPDATE subject_blocks SET name = '' WHERE blocked_hash = hash AND name IS DISTINCT FROM '';

    WITH dropped AS (DELETE FROM held_content WHERE person = leaver RETURNING *)
    INSERT INTO loose_photos (photo_id) SELECT value FROM dropped WHERE field = 'photo';
END $$;

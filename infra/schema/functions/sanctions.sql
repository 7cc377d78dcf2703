-- The heaviest sanction in force on a subject: 'banned', 'suspended', 'underage' or null.
CREATE FUNCTION sanction_on(hash bytea) RETURNS text LANGUAGE sql STABLE
RETURN (
    SELECT kind FROM sanctions WHERE subject_hash = hash AND until > now()
    ORDER BY array_position(ARRAY['banned', 'suspended', 'underage'], kind) LIMIT 1);

-- Give the subject's account, if they have one, the status that their sanctions call for.
-- Being refused as under age only stops a sign-up.
CREATE FUNCTION apply_sanctions(hash bytea) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM set_status(account_of(hash), coalesce(nullif(sanction_on(hash), 'underage'), 'active'));
END $$;

-- Ban or suspend whoever is behind an id, old or present. False if nobody is.
CREATE FUNCTION impose(sanction text, named bigint, grounds text) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    hash bytea := subject_hash_of(named);
BEGIN
    IF hash IS NULL THEN
        RETURN false;
    END IF;
    PERFORM lock_subjects(ARRAY[hash]);
    INSERT INTO sanctions (subject_hash, kind, person, reason, subject)
    VALUES (hash, sanction, named, grounds, coalesce(
        (SELECT subject FROM profiles WHERE subject_hash(subject) = hash),
        (SELECT subject FROM reports WHERE subject_hash = hash AND subject IS NOT NULL LIMIT 1)))
    ON CONFLICT (subject_hash, kind) DO UPDATE SET reason = grounds;
    PERFORM apply_sanctions(hash);
    RETURN true;
END $$;

-- Returns whether there was such a sanction to lift.
CREATE FUNCTION lift(sanction text, hash bytea) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    PERFORM lock_subjects(ARRAY[hash]);
    DELETE FROM sanctions WHERE (subject_hash, kind) = (hash, sanction);
    IF NOT FOUND THEN
        RETURN false;
    END IF;
    PERFORM apply_sanctions(hash);
    RETURN true;
END $$;

-- Ban subjects, with or without accounts, and count the new bans. A ban that is stored stands,
-- and so does an admin's lifting of one.
CREATE FUNCTION add_bans(subjects text[], reasons text[]) RETURNS integer LANGUAGE plpgsql AS $$
DECLARE
    added bytea[];
BEGIN
    PERFORM lock_subjects(ARRAY(SELECT subject_hash(subject) FROM unnest(subjects) subject));
    WITH inserted AS (
        INSERT INTO sanctions (subject_hash, kind, subject, person, reason)
        SELECT hash, 'banned', subject, coalesce(account_of(hash), random_id()),
            coalesce(reason, '')
        FROM unnest(subjects, reasons) given (subject, reason), subject_hash(subject) hash
        WHERE NOT EXISTS (SELECT FROM audit_log WHERE subject_hash = hash AND action = 'unban')
        ON CONFLICT DO NOTHING RETURNING subject_hash)
    SELECT ARRAY(TABLE inserted) INTO added;
    -- Profiles are locked by id, as the match upsert locks them.
    PERFORM FROM profiles WHERE subject_hash(subject) = ANY(added) ORDER BY id FOR NO KEY UPDATE;
    PERFORM close_match_as_of(low, high, now()) FROM (
        SELECT least(person, other) AS low, greatest(person, other) AS high
        FROM unnest(added) hash JOIN inbox ON person = account_of(hash)
        WHERE other IS NOT NULL ORDER BY 1, 2) open;
    PERFORM apply_sanctions(hash) FROM unnest(added) hash;
    RETURN cardinality(added);
END $$;

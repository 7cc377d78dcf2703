-- A block works both ways: each person, with each other from whom one separates them.
CREATE OR REPLACE VIEW separated (person, other) AS
SELECT blocker, blocked FROM blocks WHERE active
UNION ALL
SELECT blocked, blocker FROM blocks WHERE active;

CREATE FUNCTION is_blocked(a bigint, b bigint) RETURNS boolean LANGUAGE sql STABLE
RETURN EXISTS (SELECT FROM separated WHERE (person, other) = (a, b));

CREATE FUNCTION block(actor bigint, other bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM lock_pair(actor, other);
    PERFORM close_match(actor, other);
    INSERT INTO blocks (blocker, blocked) VALUES (actor, other)
    ON CONFLICT (blocker, blocked) DO UPDATE SET active = true, changed_at = clock_timestamp()
    WHERE NOT blocks.active;
END $$;

CREATE FUNCTION unblock(actor bigint, other bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM lock_pair(actor, other);
    UPDATE blocks SET active = false, changed_at = clock_timestamp()
    WHERE (blocker, blocked) = (actor, other) AND active;
    IF FOUND THEN
        PERFORM recheck(actor, other);
    END IF;
END $$;

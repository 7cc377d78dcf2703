CREATE FUNCTION revise_profile() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.revision := OLD.revision + 1;
    NEW.xid := pg_current_xact_id();
    IF (NEW.gender, NEW.interests, NEW.interested_in, NEW.age_min, NEW.age_max,
        NEW.max_distance_km, NEW.required_interests)
       IS DISTINCT FROM
       (OLD.gender, OLD.interests, OLD.interested_in, OLD.age_min, OLD.age_max,
        OLD.max_distance_km, OLD.required_interests)
    THEN
        NEW.version := OLD.version + 1;
    END IF;
    RETURN NEW;
END $$;

CREATE TRIGGER revise BEFORE UPDATE ON profiles FOR EACH ROW EXECUTE FUNCTION revise_profile();

-- Suspend, ban, restore or delete. The status changes first, which waits for any upsert that holds
-- the profile and stops later ones; only then can no match appear behind the closing.
CREATE FUNCTION set_status(person bigint, new_status text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE profiles SET status = new_status
    WHERE id = person AND status NOT IN (new_status, 'deleted');
    IF NOT FOUND THEN
        RETURN;
    ELSIF new_status = 'active' THEN
        PERFORM recheck(person);
    ELSIF new_status <> 'suspended' THEN
        PERFORM close_match(low, high) FROM (
            SELECT low, high FROM pairs WHERE person IN (low, high) AND state = 'active'
            ORDER BY low, high) open;
    END IF;
END $$;

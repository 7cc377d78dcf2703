CREATE FUNCTION place_boost() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.area := (SELECT area FROM profiles WHERE id = NEW.person);
    RETURN NEW;
END $$;

CREATE TRIGGER place BEFORE INSERT ON boosts FOR EACH ROW EXECUTE FUNCTION place_boost();

-- The twin of features.activity.is_active.
CREATE FUNCTION is_active(last_active_at timestamptz) RETURNS boolean LANGUAGE sql STABLE
RETURN last_active_at > now() - interval '720 hours';

CREATE FUNCTION candidate(p profiles) RETURNS candidates LANGUAGE sql VOLATILE
RETURN ROW(
    p.id, p.area, p.x, p.y, p.z, interest_bits(p.interest_codes), clock_timestamp(),
    p.birth_date, p.gender, p.interested_in, p.age_min, p.age_max, p.max_distance_km,
    p.trait_bits, p.wanted_bits, p.wanted_lanes, is_active(p.last_active_at))::candidates;

CREATE FUNCTION list_new_candidates() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO candidates SELECT c.* FROM added p, candidate(p) c WHERE p.visible;
    RETURN NULL;
END $$;

CREATE FUNCTION relist_candidate() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM candidates
    WHERE (area, gender, id) = (OLD.area, OLD.gender, OLD.id) AND active = ANY ('{t,f}');
    IF NEW.area <> OLD.area THEN
        UPDATE boosts SET area = NEW.area WHERE person = NEW.id AND expires_at > now();
    END IF;
    IF NEW.visible THEN
        INSERT INTO candidates SELECT * FROM candidate(NEW);
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER list AFTER INSERT ON profiles REFERENCING NEW TABLE AS added
FOR EACH STATEMENT EXECUTE FUNCTION list_new_candidates();

CREATE TRIGGER relist AFTER UPDATE ON profiles FOR EACH ROW
WHEN ((OLD.version, OLD.visible, OLD.cell, OLD.area, OLD.birth_date, is_active(OLD.last_active_at))
    <> (NEW.version, NEW.visible, NEW.cell, NEW.area, NEW.birth_date, is_active(NEW.last_active_at)))
EXECUTE FUNCTION relist_candidate();

CREATE TRIGGER unlist AFTER DELETE ON profiles FOR EACH ROW EXECUTE FUNCTION relist_candidate();

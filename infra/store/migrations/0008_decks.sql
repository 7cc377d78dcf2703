-- A 64-bit sketch of some interests, two bits each. Having them all implies having their bits.
CREATE FUNCTION interest_bits(codes bytea) RETURNS bigint LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    bits bigint := 0;
BEGIN
    FOR i IN 0..length(codes) / 4 - 1 LOOP
        bits := bits | (1::bigint << (get_byte(codes, 4 * i) & 63));
    END LOOP;
    RETURN bits;
END $$;

-- One row per visible person: what the live query searches by, kept by the triggers below.
-- Unique: id.
-- It stands apart from `profiles` because `last_active_at` rewrites those rows every hour, which
-- would churn these indexes and send every index-only scan back to the table.
CREATE TABLE candidates (
    id bigint NOT NULL,
    area bigint NOT NULL,
    x double precision NOT NULL,
    y double precision NOT NULL,
    z double precision NOT NULL,
    interest_bits bigint NOT NULL,
    listed_at timestamptz NOT NULL,  -- when they last joined, returned, moved or changed
    birth_date date NOT NULL,
    gender smallint NOT NULL,
    interested_in smallint NOT NULL,
    age_min smallint NOT NULL,
    age_max smallint NOT NULL,
    max_distance_km smallint NOT NULL,
    -- The search index. Ids are random, so a range of them is a fair sample. The ages are keys,
    -- which a scan checks without leaving the index page; the rest spare it the table.
    -- There is no index on `id` alone: the planner would take it for those ranges.
    PRIMARY KEY (area, gender, id, birth_date, age_min, age_max)
        INCLUDE (interested_in, max_distance_km, x, y, z, interest_bits)
) WITH (autovacuum_vacuum_scale_factor = 0.01, autovacuum_vacuum_insert_scale_factor = 0.01);

CREATE INDEX candidates_arrivals ON candidates (area, listed_at);

CREATE FUNCTION candidate(p profiles) RETURNS candidates LANGUAGE sql VOLATILE
RETURN ROW(
    p.id, p.area, p.x, p.y, p.z, interest_bits(p.interest_codes), clock_timestamp(),
    p.birth_date, p.gender, p.interested_in, p.age_min, p.age_max, p.max_distance_km)::candidates;

CREATE FUNCTION list_new_candidates() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO candidates SELECT c.* FROM added p, candidate(p) c WHERE p.visible;
    RETURN NULL;
END $$;

CREATE FUNCTION relist_candidate() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM candidates WHERE (area, gender, id) = (OLD.area, OLD.gender, OLD.id);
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
WHEN ((OLD.version, OLD.visible, OLD.area, OLD.birth_date)
    <> (NEW.version, NEW.visible, NEW.area, NEW.birth_date))
EXECUTE FUNCTION relist_candidate();

CREATE TRIGGER unlist AFTER DELETE ON profiles FOR EACH ROW EXECUTE FUNCTION relist_candidate();

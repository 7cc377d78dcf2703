-- An id that reveals nothing and cannot be walked. Always 19 digits, so replies have one size.
CREATE FUNCTION random_id() RETURNS bigint LANGUAGE sql VOLATILE
RETURN 1000000000000000000
    + (uuid_hash_extended(gen_random_uuid(), 0) & 9223372036854775807) % 8000000000000000000;

-- Stamps a changed row for the change cursor.
CREATE FUNCTION stamp_xid() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.xid := pg_current_xact_id();
    RETURN NEW;
END $$;

-- Eight bytes of hash per name: the form in which arrays compare interests.
CREATE FUNCTION interest_codes(names text[]) RETURNS bytea LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    codes bytea := '';
    name text;
BEGIN
    FOREACH name IN ARRAY names LOOP
        codes := codes || substr(sha256(convert_to(name, 'UTF8')), 1, 8);
    END LOOP;
    RETURN codes;
END $$;

-- The great-circle distance between two points of the unit sphere.
CREATE FUNCTION km_between(x1 float8, y1 float8, z1 float8, x2 float8, y2 float8, z2 float8)
RETURNS float8 LANGUAGE sql IMMUTABLE
RETURN 6371.0088 * acos(least(1, greatest(-1, x1 * x2 + y1 * y2 + z1 * z2)));

-- Whole years, on today's UTC date.
CREATE FUNCTION age_today(birth_date date) RETURNS integer LANGUAGE sql STABLE
RETURN date_part('year', age((now() AT TIME ZONE 'UTC')::date, birth_date))::integer;

-- One row per person. Unique: id; subject.
CREATE TABLE profiles (
    id bigint PRIMARY KEY DEFAULT random_id(),
    subject text NOT NULL UNIQUE,
    status text NOT NULL DEFAULT 'active' CHECK (status IN ('active', 'banned', 'deleted')),
    paused boolean NOT NULL DEFAULT false,
    visible boolean GENERATED ALWAYS AS (status = 'active' AND NOT paused) STORED,

    name text NOT NULL,
    birth_date date NOT NULL,
    gender smallint NOT NULL CHECK (gender IN (1, 2, 4)),  -- features.vocabulary.Gender
    bio text NOT NULL DEFAULT '',
    interests text[] NOT NULL DEFAULT '{}',
    photo_ids text[] NOT NULL DEFAULT '{}',  -- in the order shown

    interested_in smallint NOT NULL CHECK (interested_in BETWEEN 1 AND 7),  -- a mask of genders
    age_min smallint NOT NULL,
    age_max smallint NOT NULL CHECK (age_max >= age_min),
    max_distance_km smallint NOT NULL CHECK (max_distance_km BETWEEN 2 AND 160),
    required_interests text[] NOT NULL DEFAULT '{}',  -- the other person must have them all
    interest_codes bytea GENERATED ALWAYS AS (interest_codes(interests)) STORED,
    required_codes bytea GENERATED ALWAYS AS (interest_codes(required_interests)) STORED,

    -- features.geo.Position: the centre of an H3 cell, never the point that the client sent.
    cell bigint NOT NULL,
    area bigint NOT NULL,
    lat double precision NOT NULL,
    lon double precision NOT NULL,
    -- The same point on the unit sphere, where a distance check is a dot product.
    x double precision GENERATED ALWAYS AS (cos(radians(lat)) * cos(radians(lon))) STORED,
    y double precision GENERATED ALWAYS AS (cos(radians(lat)) * sin(radians(lon))) STORED,
    z double precision GENERATED ALWAYS AS (sin(radians(lat))) STORED,

    version integer NOT NULL DEFAULT 1,  -- rises when the person needs a new deck
    revision bigint NOT NULL DEFAULT 1,  -- rises with every change
    created_at timestamptz NOT NULL DEFAULT now(),
    last_active_at timestamptz NOT NULL DEFAULT now(),
    xid xid8 NOT NULL DEFAULT pg_current_xact_id()
) WITH (fillfactor = 90);

CREATE INDEX profiles_changes ON profiles (xid);

CREATE FUNCTION revise_profile() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.revision := OLD.revision + 1;
    NEW.xid := pg_current_xact_id();
    IF (NEW.cell, NEW.gender, NEW.interests, NEW.interested_in, NEW.age_min, NEW.age_max,
        NEW.max_distance_km, NEW.required_interests)
       IS DISTINCT FROM
       (OLD.cell, OLD.gender, OLD.interests, OLD.interested_in, OLD.age_min, OLD.age_max,
        OLD.max_distance_km, OLD.required_interests)
    THEN
        NEW.version := OLD.version + 1;
    END IF;
    RETURN NEW;
END $$;

CREATE TRIGGER revise BEFORE UPDATE ON profiles FOR EACH ROW EXECUTE FUNCTION revise_profile();

-- One row per person who ever blocked another. An unblock keeps the row, so that the change
-- cursor sees it. Unique: (blocker, blocked).
CREATE TABLE blocks (
    blocker bigint NOT NULL,
    blocked bigint NOT NULL,
    active boolean NOT NULL DEFAULT true,
    changed_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    xid xid8 NOT NULL DEFAULT pg_current_xact_id(),
    PRIMARY KEY (blocker, blocked)
);

CREATE INDEX blocks_by_blocked ON blocks (blocked, blocker);
CREATE INDEX blocks_changes ON blocks (xid);
CREATE TRIGGER stamp BEFORE UPDATE ON blocks FOR EACH ROW EXECUTE FUNCTION stamp_xid();

-- A block works both ways: each person, with each other from whom one separates them.
CREATE VIEW separated (person, other) AS
SELECT blocker, blocked FROM blocks WHERE active
UNION ALL
SELECT blocked, blocker FROM blocks WHERE active;

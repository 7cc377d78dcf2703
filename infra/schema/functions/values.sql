-- Functions of values alone, which tables and indexes may call. They are replaced in place, so
-- one whose result is stored must go on giving the same result.

-- The codes of features.vocabulary.Decision. No other SQL spells them. A super like is a like.
CREATE OR REPLACE FUNCTION is_undone(decision smallint) RETURNS boolean LANGUAGE sql IMMUTABLE
PARALLEL SAFE RETURN decision = 0;

CREATE OR REPLACE FUNCTION is_pass(decision smallint) RETURNS boolean LANGUAGE sql IMMUTABLE
PARALLEL SAFE RETURN decision = 1;

CREATE OR REPLACE FUNCTION is_like(decision smallint) RETURNS boolean LANGUAGE sql IMMUTABLE
PARALLEL SAFE RETURN decision >= 2;

CREATE OR REPLACE FUNCTION is_super(decision smallint) RETURNS boolean LANGUAGE sql IMMUTABLE
PARALLEL SAFE RETURN decision = 3;

-- An id that reveals nothing and cannot be walked. Always 19 digits, so replies have one size.
CREATE OR REPLACE FUNCTION random_id() RETURNS bigint LANGUAGE sql VOLATILE
RETURN 1000000000000000000
    + (uuid_hash_extended(gen_random_uuid(), 0) & 9223372036854775807) % 8000000000000000000;

-- Eight bytes of hash per name: the form in which arrays compare interests.
CREATE OR REPLACE FUNCTION interest_codes(names text[]) RETURNS bytea LANGUAGE plpgsql IMMUTABLE AS $$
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
CREATE OR REPLACE FUNCTION km_between(x1 float8, y1 float8, z1 float8, x2 float8, y2 float8, z2 float8)
RETURNS float8 LANGUAGE sql IMMUTABLE
RETURN 6371.0088 * acos(least(1, greatest(-1, x1 * x2 + y1 * y2 + z1 * z2)));

-- Whole years: the twin of features.age.
CREATE OR REPLACE FUNCTION age_on(day date, birth_date date) RETURNS integer LANGUAGE sql IMMUTABLE
RETURN date_part('year', age(day::timestamp, birth_date::timestamp))::integer;

CREATE OR REPLACE FUNCTION age_today(birth_date date) RETURNS integer LANGUAGE sql STABLE
RETURN age_on((now() AT TIME ZONE 'UTC')::date, birth_date);

-- The twin of features.interests.folded. A stored sketch may have more bits set, which is harmless.
CREATE OR REPLACE FUNCTION interest_bits(codes bytea) RETURNS bigint LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    bits bigint := 0;
BEGIN
    FOR i IN 0..length(codes) / 8 - 1 LOOP
        bits := bits | (1::bigint << (get_byte(codes, 8 * i) & 63));
    END LOOP;
    RETURN bits;
END $$;

-- What stands for a subject in whatever must outlive their account.
CREATE OR REPLACE FUNCTION subject_hash(subject text) RETURNS bytea
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
BEGIN
    RETURN sha256(convert_to(subject, 'UTF8'));
END $$;
